/*
 * A new block has what its last owner left there, and an old pointer would hide a leak from a scan.
 * So while a session scans, the shim clears each block that it records.
 */
#ifndef LTTCTF_PRELOAD_EVENT_HEAP_CLEAR_H
#define LTTCTF_PRELOAD_EVENT_HEAP_CLEAR_H

#include "liblttctf/shared/site-state.h"

/* The last generation of the rules in which it was found that no session scans. */
extern _Atomic uint64_t heap_unscanned_generation __attribute__((visibility("hidden")));

static inline bool heap_may_clear(const struct lttctf_site *site)
{
	return LTTCTF_STATE_GENERATION(lttctf_site_state(site)) !=
	       atomic_load_explicit(&heap_unscanned_generation, memory_order_relaxed);
}

/* The block's usable size, or 0 if blocks are not to be cleared. The block may be NULL. */
size_t heap_clearable_size(const struct lttctf_site *site, void *block);

/* Keeps the first `kept` bytes. */
void heap_clear(const struct lttctf_site *site, void *block, size_t kept);

#endif
