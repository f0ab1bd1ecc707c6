/*
 * Keeps the timestamps of different threads in the order of cause and effect. The processor may
 * read its counter ahead of earlier instructions, such as the load that got a block or a lock from
 * another thread. It never reads the counter after a later store can be seen.
 */
#ifndef LTTCTF_EMIT_CLOCK_FENCE_H
#define LTTCTF_EMIT_CLOCK_FENCE_H

#include <sys/single_threaded.h>

#include "liblttctf/shared/clock.h"

static inline void clock_fence(void)
{
	if (!__libc_single_threaded)
		lttctf_cycles_fence();
}

#endif
