/*
 * Divides each thread's time into periods of running, runnable and blocked, and says what it was
 * blocked in. The times are exact where the trace has sched:off, and approximate where it has only
 * the polls of sched:state.
 */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_THREAD_STATES_H
#define LTTCTF_ANALYSIS_ANALYZERS_THREAD_STATES_H

#include "tools/analysis/analyzers/thread-period.h"

#define THREAD_STATE_PATTERNS "@sched,cpu:time"

/* Each of these threads waits, with no timeout, for the next. */
struct deadlock {
	struct deadlock *next;
	const struct thread_times **threads;
	size_t count;
	/* The last waits for the first, which may be itself; or else for an owner that exited. */
	bool is_cycle;
	size_t stuck_behind; /* how many other threads wait for these */
};

typedef void thread_listener(void *context, const struct thread_period *period);

/* Adds the analyzer. Call it before the analysis starts, and before adding an analyzer whose
 * process_end() needs the last periods. */
struct thread_states *thread_states_add(struct analysis *analysis);

/*
 * The listener hears of each thread's periods in order and with no gap between them, cut to the
 * range. It hears late: at the thread's next sched:state, or at the end of its process.
 */
void thread_states_listen(struct thread_states *states, thread_listener *listener, void *context);

/* Tells the listeners now of the thread's periods up to `time`, which must not be after the current
 * event. They are less exact for it, since the next poll might have corrected them. */
void thread_states_flush(struct thread_states *states, struct thread *thread, int64_t time);

/* Whether the periods stand for the events of this class, so that a timeline can leave them out. */
bool event_class_is_thread_state(const struct event_class *class);

/* NULL if the trace has no such event of the thread. */
static inline const struct thread_times *thread_states_of(const struct thread_states *states,
							  const struct thread *thread)
{
	return DICTIONARY_FIND(&states->threads, KEY(thread));
}

/* The one after `times`, or the first after NULL, in the order in which they appeared. */
static inline const struct thread_times *thread_states_next(const struct thread_states *states,
							    const struct thread_times *times)
{
	return value_after(&states->threads, times);
}

/* From deadlocks.c: those that stood when their processes or the range ended. */
const struct deadlock *thread_states_deadlocks(const struct thread_states *states);

/* The rest is from thread-waits.c. This gives what an event sched:state describes. */
const struct thread_wait *thread_wait_of(struct thread_states *states, const struct event *event,
					 bool is_woken);

/* The thread that holds the lock or is joined; or NULL. */
struct thread *thread_wait_owner(const struct thread *waiter, const struct thread_wait *wait);

/* Whether it is how a thread with nothing to do waits for work. */
bool thread_wait_is_idle(const struct thread_wait *wait);

/* "fdatasync /data/log", "mutex stock_lock, held by worker[560/565]". It escapes nothing. */
void thread_wait_add_text(struct buffer *out, const struct thread *waiter,
			  const struct thread_wait *wait);

/* The stack from where the program called the C library, or all of it if it never left that. */
struct stack stack_above_libc(const struct stack *stack);

#endif
