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

struct perf_event {
	int fd;
	uint64_t id;
};

struct perf_set {
	struct perf_set *next;
	struct perf_config config;
	bool is_used; /* see perf_sets_close_unused() */
	struct perf_event events[]; /* as perf_rings */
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

/* The rest is also for events that are in no set. The second returns 0 or an errno value. */
struct perf_event_attr perf_inherited_attributes(bool follows_children);
int perf_event_open_in(struct perf_event *event, const struct perf_event_attr *attributes,
		       int32_t tid, const struct perf_ring *ring);
bool perf_is_accepted(struct perf_event_attr attributes);
uint64_t perf_lost_by(int fd);

#endif
