/*
 * Relates a session's clock to the time of day: first by a fixed clock in the metadata, and then by
 * clock pairs. A new pair applies only to ticks later than any that calibration_now() returned. So
 * a stored event's time never changes, and equal ticks are the same time in every trace.
 */
#ifndef LTTCTF_SESSIOND_STORE_CALIBRATION_H
#define LTTCTF_SESSIOND_STORE_CALIBRATION_H

#include "tools/ctf/model/clock-pairs.h"
#include "tools/sessiond/store/clock-reading.h"

#define MAX_CLOCK_PAIRS 128

struct calibration {
	enum lttctf_clock clock;
	uint64_t earliest; /* no event is given an earlier time */
	struct ctf_clock frozen;
	bool is_frozen;

	struct clock_reading baseline; /* the pace is measured from it */
	struct clock_reading latest;
	/* Times cannot follow the wall clock when it is set back, so they stay this far ahead. */
	int64_t ahead_ns;
	uint32_t pair_count;
	struct ctf_clock_pair pairs[MAX_CLOCK_PAIRS];

	/* If the counter goes back, as in some suspends, this is added so that ticks go on. */
	uint64_t bias;
	uint64_t bias_before;
	/* It last went back between these two. They are 0 if it never did. */
	uint64_t reset_begin;
	uint64_t reset_end;
};

void calibration_start(struct calibration *calibration, enum lttctf_clock clock);

/* The first call fixes the result, since traces merge only if their clocks agree. */
const struct ctf_clock *calibration_freeze(struct calibration *calibration);

/* Returns the session's ticks. It adds clock pairs if the wall clock has drifted from them. */
uint64_t calibration_now(struct calibration *calibration);

/* Nanoseconds since the epoch, as a reader will find them. The clock must be frozen. */
int64_t calibration_time_at(struct calibration *calibration, uint64_t ticks);

/* Converts a counter value from before the last calibration_now() to the session's ticks. */
uint64_t calibration_ticks_of(const struct calibration *calibration, uint64_t counter);

static inline struct ctf_clock_pairs calibration_pairs(struct calibration *calibration)
{
	return (struct ctf_clock_pairs){ calibration->pairs, calibration->pair_count };
}

#endif
