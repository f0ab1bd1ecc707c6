/* A source of events. It emits through emit.h, which does the choosing and the writing. */
#ifndef LTTCTF_PROBE_SOURCE_H
#define LTTCTF_PROBE_SOURCE_H

#include "tools/common/pairs.h"
#include "tools/probe/event-type.h"
#include "tools/probe/perf-ring.h"
#include "tools/probe/process.h"

/* Any of the functions may be NULL. */
struct source {
	struct event_type *const *events; /* up to a NULL */
	/* What becomes ready in the epoll set leads to a poll. */
	void (*start)(int epoll);
	/* Before new rules are applied. It may add event types. `replaced` is from rules_renew().
	 */
	void (*renew)(uint32_t replaced);
	/* Before its rules are chosen. `from` has forked or executed it, and may be NULL. */
	void (*begin)(struct process *process, const struct process *from);
	/* Inside perf_catch_up(): handles the source's own records from before this time. */
	void (*catch_up)(uint64_t ns);
	/*
	 * Returns the time until it wants the next call. It is also called after each request of
	 * the daemon, and with `is_flush` before a session stops, rotates or takes a snapshot.
	 */
	uint64_t (*poll)(bool is_flush);
	/* At an exit or an exec, perhaps inside perf_catch_up(). It may emit a last event. */
	void (*end)(struct thread *thread);
	/* Before the thread is freed, which is never during a poll. */
	void (*forget)(struct thread *thread);
	void (*forget_process)(struct process *process);
	/* When the processes of an `observe` request have been taken in. */
	void (*observe)(unsigned int session, const struct pairs *request);
	/* For a source that has perf events in the rings. The first sees their records. */
	void (*take_record)(struct perf_ring *ring);
	void (*add_lost)(const struct perf_ring *ring, uint64_t *count);
	/* Before the probe exits. */
	void (*finish)(void);
};

/* Up to a NULL. */
extern const struct source *const sources[];

#define FOR_EACH_SOURCE(name) \
	for (const struct source *const *name##_at = sources, *name; ((name) = *name##_at++);)

/* Calls that function of each source which has it. */
#define TELL_SOURCES(function, ...)                  \
	FOR_EACH_SOURCE(told) {                      \
		if (told->function)                  \
			told->function(__VA_ARGS__); \
	}

#endif
