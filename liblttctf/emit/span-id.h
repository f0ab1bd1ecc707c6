/*
 * Both halves of a span carry an id, so that a reader can pair spans that overlap or that change
 * threads. It follows the fields, in a slot that lttctf_site_register() has allowed for.
 */
#ifndef LTTCTF_EMIT_SPAN_ID_H
#define LTTCTF_EMIT_SPAN_ID_H

#include "liblttctf/process/thread.h"
#include "liblttctf/shared/site-state.h"

/* The thread's id in the high half, and a count in the low. It is 0 if the thread has no state. */
static inline uint64_t lttctf_span_id_make(void)
{
	struct lttctf_thread *thread = lttctf_this_thread;

	if (!thread || !lttctf_thread_is_current(thread))
		thread = lttctf_thread_get();
	return thread ? (uint64_t)thread->owner.tid << 32 | ++thread->span_count : 0;
}

/* Without the id's. A site that is not registered has none, since its slots are never read. */
static inline size_t lttctf_span_slot_count(const struct lttctf_site *site)
{
	uint32_t size = lttctf_site_data(site, LTTCTF_SITE_HEAD);

	return size ? (size - sizeof(struct lttctf_event_record)) / sizeof(uint64_t) - 1 : 0;
}

/* Declares `copy`. Read the site's state first, since another thread may register the site. */
#define LTTCTF_APPEND_SPAN_ID(copy, site, slots, id)                 \
	size_t copy##_count = lttctf_span_slot_count(site);          \
	uint64_t copy[copy##_count + 1];                             \
	for (size_t i = 0; i < copy##_count; i++)                    \
		(copy)[i] = ((const volatile uint64_t *)(slots))[i]; \
	(copy)[copy##_count] = (id)

#endif
