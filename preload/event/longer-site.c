#include "preload/event/longer-site.h"

#include <string.h>

#include "liblttctf/shared/sys.h"

/* Its descriptor follows it. */
struct longer_site {
	struct lttctf_site site;
	const struct lttctf_site *plain;
	struct longer_site *next;
};

static struct longer_site *_Atomic longer_sites;

/* Threads that race may each make one, which does no harm. */
struct lttctf_site *longer_site_of(const struct lttctf_site *plain, const char *field, size_t size)
{
	const struct lttctf_descriptor *original = lttctf_site_descriptor(plain);
	struct lttctf_descriptor *descriptor;
	struct longer_site *made;

	/* Pairs with the exchange below. */
	for (struct longer_site *known = longer_sites; known; known = known->next) {
		if (known->plain == plain)
			return &known->site;
	}
	made = lttctf_map_private(sizeof(*made) + original->size + size);
	if (!made)
		return NULL;
	descriptor = memcpy(made + 1, original, original->size);
	memcpy((char *)descriptor + original->size, field, size);
	descriptor->size += size;
	descriptor->field_count++;
	lttctf_site_init(&made->site, descriptor);
	made->plain = plain;
	/* Pairs with the load above. */
	while (!atomic_compare_exchange_weak(&longer_sites, &made->next, made))
		continue;
	return &made->site;
}
