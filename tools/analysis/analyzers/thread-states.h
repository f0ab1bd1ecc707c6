/*
 * Divides each thread's time into periods of running, runnable and blocked, and says what it was
 * blocked in. The times are exact where the trace has sched:off, and approximate where it has only
 * the polls of sched:state.
 */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_THREAD_STATES_H
#define LTTCTF_ANALYSIS_ANALYZERS_THREAD_STATES_H

#include "tools/analysis/pass/analysis.h"
#include "tools/protocol/thread-wait.h"

#define THREAD_STATE_PATTERNS "@sched,cpu:time"

/* STATE_UNKNOWN is time whose events were lost. */
enum thread_state { STATE_UNKNOWN, STATE_RUNNING, STATE_RUNNABLE, STATE_BLOCKED, STATE_COUNT };

static inline const char *thread_state_name(enum thread_state state)
{
	static const char *const names[] = { "unknown", "running", "runnable", "blocked" };

	return names[state];
}

/* What a thread was blocked in. Equal ones have one address, which lasts as the analysis does. */
struct thread_wait {
	enum wait_kind kind;
	const char *call; /* the system call; this and all below may be NULL or 0 */
	const char *kernel_function;
	/* A path, a peer, the address that a server listens on, or a lock's symbol or address. */
	const char *target;
	const char *local; /* a socket's own address */
	const struct stack *stack;
	int64_t fd; /* or -1 */
	uint64_t address; /* of a lock, a condition or any other futex */
	/* The tid that holds the lock or is joined, or the pid of the child or at the pipe's end.
	 */
	int64_t owner;
	bool is_owner_gone; /* it exited with the lock held */
	bool is_server; /* the socket listens, or was accepted */
	bool has_timeout;
	bool is_hidden; /* the probe was not allowed to see its call or its stack */
};

struct thread_period {
	struct thread *thread;
	int64_t begin;
	int64_t end;
	enum thread_state state;
	const struct thread_wait *wait; /* if it is blocked; NULL if no poll shows in what */
	bool is_approximate; /* its length is from counters, and its place only between two polls */
	bool is_wait_estimated; /* no poll fell in it, so it has the wait of a similar period */
};

/* What the analyzer knows of one thread. */
struct thread_times {
	struct thread *thread;
	uint64_t ns[STATE_COUNT]; /* inside the range */
	int64_t until; /* the end of the last period that the listeners have heard of */
	enum thread_state state; /* at its latest poll, and so finally at the end */
	/* The latest wait that a poll found it in, unless it has done real work since; or NULL. */
	const struct thread_wait *wait;
	int64_t wait_begin; /* the first and the last time at which it was seen in that */
	int64_t wait_end;
	bool has_exited;
	bool is_approximate;
	bool is_selected; /* by the user's patterns and filter, which the periods ignore */
};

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

struct thread_states {
	struct analysis *analysis;
	struct dictionary threads; /* each value starts with a struct thread_times */
	struct dictionary waits;
	struct dictionary stacks; /* the latest of each thread for each call and its subject */
	struct dictionary mutexes; /* its keys are a process and an address */
	struct listening *listeners;
};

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

/* Lines of text, with no newline after the last: a heading, and then one for each thread. */
void deadlock_add_text(struct buffer *out, const struct deadlock *deadlock);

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
