/* Relates a session's clock to the time of day. */
#ifndef LTTCTF_SESSIOND_CALIBRATION_H
#define LTTCTF_SESSIOND_CALIBRATION_H

#include <stdbool.h>

#include "liblttctf/clock.h"
#include "tools/ctf/types.h"

/* One moment, by the session's clock and by one of the system's. */
struct clock_pair {
	uint64_t ticks;
	uint64_t ns;
};

struct calibration {
	enum lttctf_clock clock;
	struct clock_pair start;
	uint64_t earliest; /* no event is given an earlier time */
	struct ctf_clock frozen;
	bool is_frozen;
};

/* Whether the kernel itself relies on the cycle counter. */
bool cycles_are_trusted(void);

void calibration_start(struct calibration *calibration, enum lttctf_clock clock);

/* The first call fixes the result, since traces merge only if their clocks agree. */
const struct ctf_clock *calibration_freeze(struct calibration *calibration);

#endif
