/*
 * Makes system calls look like libc's calls to the analyzers, and finds the events that tell of one
 * call twice. A libc span stands for the system calls that do its work. A system call stands for a
 * libc event that is no span and follows it, and such an event for a system call that follows it.
 */
#ifndef LTTCTF_ANALYSIS_PASS_SYSTEM_CALLS_H
#define LTTCTF_ANALYSIS_PASS_SYSTEM_CALLS_H

#include "tools/analysis/pass/analyzer.h"

/* The name of the libc function that does what this system call does, or else its own. */
const char *system_call_libc_name(const char *name);

/* For a class of either kind of call. A system call on files or sockets joins @files or @net. */
void system_calls_classify(struct analysis *analysis, struct event_class *class);

/* Sets `is_repeat`. It must see each call in a trace that has system calls, once it is paired. */
void system_calls_find_repeat(struct event *event);

/* The nearest call that is open around this span, or NULL. */
struct span_state *span_outer_call(struct span_state *span);

/*
 * For an analyzer that counts calls. Returns NULL if another span stands for the event. Otherwise
 * it returns the event, or a copy whose `is_counted` says whether its call is to be counted here.
 */
static inline const struct event *event_as_call(const struct event *event, struct event *copy)
{
	if (!event->is_repeat && !(event->span && event->span->has_counted_repeat))
		return event;
	if (event->is_repeat && event->class->role != SPAN_NONE)
		return NULL;
	*copy = *event;
	copy->is_counted = !event->is_repeat;
	return copy;
}

static inline bool span_counts_as_call(const struct span_state *span)
{
	return !span->is_repeat && (span->is_counted || span->has_counted_repeat);
}

#endif
