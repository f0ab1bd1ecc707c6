/* The types of thread-states.h: a period of a thread, its wait, and their sums. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_THREAD_PERIOD_H
#define LTTCTF_ANALYSIS_ANALYZERS_THREAD_PERIOD_H

#include "tools/analysis/pass/analysis.h"
#include "tools/protocol/thread-wait.h"

/* The events' intervals and their timestamps come from different clocks, and may differ by this. */
#define CLOCK_ERROR_NS 50000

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
	bool has_sched; /* it has had an event of @sched, and not only cpu:time */
	bool has_exited;
	bool is_approximate;
	bool is_selected; /* by the user's patterns and filter, which the periods ignore */
};

struct thread_states {
	struct analysis *analysis;
	struct dictionary threads; /* each value starts with a struct thread_times */
	struct dictionary waits;
	struct dictionary stacks; /* the latest of each thread for each call and its subject */
	struct dictionary mutexes; /* its keys are a process and an address */
	struct listening *listeners;
};

#endif
