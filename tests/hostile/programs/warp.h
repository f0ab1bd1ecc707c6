/* The false clocks that `warp` sets and that libwarp shows, through the file $WARP. */
#ifndef LTTCTF_TESTS_WARP_H
#define LTTCTF_TESTS_WARP_H

#include <stdatomic.h>
#include <stdint.h>

#define WARP_MOST_STATES 4096

struct warp_state {
	int64_t since_ns; /* by the true CLOCK_MONOTONIC */
	int64_t gained_ns; /* by both system clocks until then */
	int64_t parts_per_billion; /* that they gain from then on */
	int64_t wall_step_ns;
	int64_t counter_step;
};

/* States are only added, so that nobody reads half of one. */
struct warp {
	_Atomic uint32_t current;
	struct warp_state states[WARP_MOST_STATES];
};

static inline int64_t warp_gain(const struct warp_state *state, int64_t true_ns)
{
	return state->gained_ns + (int64_t)((__int128_t)(true_ns - state->since_ns) *
					    state->parts_per_billion / 1000000000);
}

#endif
