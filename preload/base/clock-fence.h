/*
 * Keeps the stamps of different threads in the order of cause and effect. The processor may read
 * its counter ahead of earlier instructions, such as the load that got a block or a lock from
 * another thread. It never reads it after a later store can be seen.
 */
#ifndef LTTCTF_PRELOAD_BASE_CLOCK_FENCE_H
#define LTTCTF_PRELOAD_BASE_CLOCK_FENCE_H

#include <sys/single_threaded.h>

#include "liblttctf/emit/emit.h"
#include "liblttctf/shared/clock.h"

static inline void order_next_stamp(void)
{
	if (!__libc_single_threaded)
		lttctf_cycles_fence();
}

static inline struct lttctf_moment ordered_moment(struct lttctf_site *site)
{
	order_next_stamp();
	return lttctf_moment_for(site);
}

#endif
