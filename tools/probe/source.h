/* A source of events. It emits through emit.h, which does the choosing and the writing. */
#ifndef LTTCTF_PROBE_SOURCE_H
#define LTTCTF_PROBE_SOURCE_H

#include "tools/probe/event-type.h"
#include "tools/probe/process.h"

/* Any of the functions may be NULL. */
struct source {
	struct event_type *const *events; /* up to a NULL */
	/*
	 * Returns the time until it wants the next call. It is also called after each request of
	 * the daemon, and with `is_flush` before a session stops, rotates or takes a snapshot.
	 */
	uint64_t (*poll)(bool is_flush);
	/* At an exit or an exec, perhaps inside perf_catch_up(). It may emit a last event. */
	void (*end)(struct thread *thread);
	/* Before the thread is freed, which is never during a poll. */
	void (*forget)(struct thread *thread);
};

/* Up to a NULL. */
extern const struct source *const sources[];

#define FOR_EACH_SOURCE(name) \
	for (const struct source *const *name##_at = sources, *name; ((name) = *name##_at++);)

#endif
