/* The names in a directory, except dot files, with numbers in their natural order. */
#ifndef LTTCTF_COMMON_LISTING_H
#define LTTCTF_COMMON_LISTING_H

#include <dirent.h>
#include <fcntl.h>

struct listing {
	int fd;
	int count; /* 0 also if it could not be read, or is a symbolic link */
	struct dirent **entries;
};

struct listing listing_open(int parent, const char *name);
void listing_close(struct listing *listing);

static inline const char *listing_name(const struct listing *listing, int index)
{
	return listing->entries[index]->d_name;
}

/* The filter for scandir(). */
static inline int listing_is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

#endif
