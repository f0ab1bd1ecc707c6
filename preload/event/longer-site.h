/* A second site for an event that has one more field in some sessions. It is made on first use. */
#ifndef LTTCTF_PRELOAD_EVENT_LONGER_SITE_H
#define LTTCTF_PRELOAD_EVENT_LONGER_SITE_H

#include "liblttctf/shared/site-state.h"

/* `field` is as in a descriptor, and always the same for a site. NULL if there is no memory. */
struct lttctf_site *longer_site_of(const struct lttctf_site *plain, const char *field, size_t size);

/* For a registered site. */
static inline size_t site_slot_count(const struct lttctf_site *site)
{
	uint32_t size = lttctf_site_data(site, LTTCTF_SITE_HEAD);

	return (size - sizeof(struct lttctf_event_record)) / sizeof(uint64_t);
}

#endif
