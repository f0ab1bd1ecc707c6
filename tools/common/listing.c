#include "tools/common/listing.h"

#include <stdlib.h>
#include <unistd.h>

struct listing listing_open(int parent, const char *name)
{
	struct listing listing = {
		.fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC),
	};

	if (listing.fd >= 0)
		listing.count = scandirat(listing.fd, ".", &listing.entries, listing_is_visible,
					  versionsort);
	if (listing.count < 0)
		listing.count = 0;
	return listing;
}

void listing_close(struct listing *listing)
{
	for (int i = 0; i < listing->count; i++)
		free(listing->entries[i]);
	free(listing->entries);
	if (listing->fd >= 0)
		close(listing->fd);
}
