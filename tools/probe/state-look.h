/* One look at one thread, which becomes a sched:state. state.c decides when to look. */
#ifndef LTTCTF_PROBE_STATE_LOOK_H
#define LTTCTF_PROBE_STATE_LOOK_H

#include "tools/probe/event-type.h"
#include "tools/probe/state-wait.h"

extern struct event_type state_type;

/* What is kept of a thread, as of the last look. */
struct polled {
	int schedstat_fd; /* or -1 */
	int32_t inner_tid; /* or 0 */
	bool has_baseline;
	bool has_exited;
	bool is_blocked;
	bool is_incomplete;
	struct task_counters counters;
	uint64_t blocks;
	uint64_t switches;
	int32_t owner; /* a thread that it waits for, and that lived */
	struct watched_word owner_word;
	struct set_memory set_memory;
	uint64_t stamp; /* which sessions and which chunk have heard of it */
	uint64_t active_ns; /* when it was last found to have run */
	uint64_t polled_ns; /* when it was last known to be as the trace says */
};

struct polled *polled_of(struct thread *thread);

/* Returns the processor time that it spent on other things, in perf_catch_up(). */
uint64_t look_at(struct thread *thread, bool is_thorough);

/* The last event of a thread, at its exit or at an exec. */
void look_last(struct thread *thread);

#endif
