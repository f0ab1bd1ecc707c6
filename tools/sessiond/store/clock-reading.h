/* Reads a session's clock and the system's together. */
#ifndef LTTCTF_SESSIOND_STORE_CLOCK_READING_H
#define LTTCTF_SESSIOND_STORE_CLOCK_READING_H

#include <stdbool.h>

#include "liblttctf/shared/clock.h"

struct clock_reading {
	uint64_t ticks; /* at the middle of the reading */
	uint64_t width; /* the ticks that it took */
	int64_t monotonic_ns;
	int64_t wall_ns;
};

/* Whether the kernel itself relies on the cycle counter. */
bool cycles_are_trusted(void);

/* Tries until a reading takes at most `max_width` ticks, or else returns the best of many. */
struct clock_reading clock_reading_take(enum lttctf_clock clock, uint64_t max_width);

/* How far the wall clock has been set forward between two readings. A suspend counts as that. */
static inline int64_t clock_step_between(const struct clock_reading *earlier,
					 const struct clock_reading *later)
{
	return later->wall_ns - earlier->wall_ns - (later->monotonic_ns - earlier->monotonic_ns);
}

/* Returns a descriptor that becomes readable at each such step, or -1. A read clears it. */
int clock_steps_watch(void);

#endif
