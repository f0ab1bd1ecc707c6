/*
 * A set of perf events, one for each CPU, that was opened on one thread. The threads and processes
 * that it starts inherit copies, which write under the same ids and end when the set is closed.
 */
#ifndef LTTCTF_PROBE_PERF_SET_H
#define LTTCTF_PROBE_PERF_SET_H

#include "tools/probe/perf-ring.h"

struct perf_config {
	uint64_t period_ns; /* 0 for no samples */
	bool has_switches;
	bool follows_children;
};

struct perf_set {
	struct perf_set *next;
	struct perf_config config;
	bool is_used; /* see perf_sets_close_unused() */
	struct {
		int fd;
		uint64_t id;
	} events[]; /* as perf_rings */
};

/* The rings must be open. Returns NULL and sets errno on failure. */
struct perf_set *perf_set_open(int32_t tid, struct perf_config config);

bool perf_set_fits(const struct perf_set *set, struct perf_config config);

/* Returns NULL if the event has been closed. */
struct perf_set *perf_set_of(uint64_t event_id);

/* Closes the sets that have not been marked as used since the last call. */
void perf_sets_close_unused(void);

/* How many records found no room in the ring. It is 0 before Linux 6.0. */
uint64_t perf_sets_count_lost(const struct perf_ring *ring);

#endif
