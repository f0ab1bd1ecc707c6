/*
 * Applies the sessions' rules. The probe writes events some time after they happened, so it works
 * from a copy of the control file, which it renews when it has written all that came before.
 */
#ifndef LTTCTF_PROBE_RULES_H
#define LTTCTF_PROBE_RULES_H

#include "tools/probe/event-type.h"
#include "tools/probe/process.h"

/* What the rules say of one event type in one process. */
struct choice {
	uint32_t sessions;
	const struct lttctf_condition_set *conditions; /* or NULL */
};

struct verdict {
	uint32_t sessions; /* to record the event */
	uint32_t triggers; /* to take a snapshot */
};

/* Returns the indexes that no longer mean the same session. */
uint32_t rules_renew(const struct lttctf_control *live);

const struct lttctf_control *rules_control(void);

/* Its id is 0 if there is no such session. */
const struct lttctf_session_settings *rules_session(unsigned int index);

/* Sets the process's `choices` and `sessions`. */
void rules_choose(struct process *process);

/* Only `sessions` are considered. A span's beginning passes its `span`, and other events NULL. */
struct verdict rules_judge(struct thread *thread, const struct event_type *type,
			   const uint64_t *slots, uint32_t sessions, struct span *span);

/* For a span's end, which is recorded where its beginning was, or a filter holds of its fields. */
struct verdict rules_judge_end(struct thread *thread, const struct event_type *type,
			       const uint64_t *slots, uint32_t sessions, struct span *span);

/* Returns the sessions to snapshot because the span has lasted too long, each trigger's once. */
uint32_t rules_fire_overdue(const struct thread *thread, struct span *span, bool is_open);

static inline uint32_t rules_sessions_for(const struct process *process,
					  const struct event_type *type)
{
	return process->choices[type->index].sessions;
}

#endif
