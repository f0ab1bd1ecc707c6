/* Follows the levels that TRACEPOINT_COUNTER sets. Each holds until the next, or its process's end.
 */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_COUNTERS_H
#define LTTCTF_ANALYSIS_ANALYZERS_COUNTERS_H

#include "tools/analysis/pass/analyzer.h"

/* One counter, in all the processes of one program. */
struct counter {
	const struct label *label;
	const char *program;
	uint64_t updates;
	uint64_t processes;
	double min;
	double max;
	double last;
	double current; /* the sum of the levels of the processes that have not ended */
	double area; /* each level times counter_weight() of how long it held */
	uint64_t held_ns;
};

struct counters {
	struct analysis *analysis;
	struct dictionary all; /* struct counter */
	struct map levels; /* a map for each process, by label */
	uint64_t not_finite; /* updates that are left out */
};

extern const struct analyzer counter_analyzer;

/* It is below 1, so that no sum of levels overflows. */
static inline double counter_weight(uint64_t ns)
{
	return (double)ns * 0x1p-64;
}

/* Brings `current`, `area` and `held_ns` up to the latest event. More events may follow. */
void counters_advance(struct counters *counters);

/* For an event of a counter. */
double counter_value(const struct event *event);

#endif
