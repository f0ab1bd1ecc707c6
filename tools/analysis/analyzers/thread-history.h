/* What thread-states.c and thread-switches.c keep of each thread. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_THREAD_HISTORY_H
#define LTTCTF_ANALYSIS_ANALYZERS_THREAD_HISTORY_H

#include "tools/analysis/analyzers/thread-period.h"

/* It begins where the one before it ends. */
struct segment {
	int64_t end;
	int64_t length;
	enum thread_state state;
	const struct thread_wait *wait;
	bool is_wait_late; /* the poll came just after it, and may have seen an earlier one */
	bool ends_in_switch; /* to the processor */
	int64_t hidden[STATE_BLOCKED]; /* at its end, and taken out of its length */
};

struct history {
	struct thread_times times;
	bool is_started;
	bool has_switches;
	bool has_polls;
	bool is_starved; /* it did not run at all before its latest poll */
	size_t switches_since_poll;
	int64_t last_event;
	/* Since the end of the last segment, or else since times.until. */
	enum thread_state state;
	const struct thread_wait *wait;
	struct segment *pending;
	size_t count;
	size_t capacity;
	/* What the polls have counted, and no period has taken yet. */
	int64_t owed_running;
	int64_t owed_runnable;
	int64_t ran_since_wait;
	const struct thread_wait *last_seen;
	const struct thread_wait **by_length;
};

struct thread_poll {
	int64_t time;
	int64_t interval;
	int64_t running;
	int64_t runnable;
	int64_t blocks;
	enum polled_state state;
	const struct thread_wait *wait;
};

static inline void history_enter(struct history *history, enum thread_state state,
				 const struct thread_wait *wait)
{
	history->state = state;
	history->wait = wait;
}

/* Tells the listeners. It fills in the period's thread and beginning. */
void history_deliver(struct thread_states *states, struct history *history,
		     struct thread_period period);

void switches_handle_event(struct thread_states *states, struct history *history,
			   const struct event *event);
void switches_handle_poll(struct thread_states *states, struct history *history,
			  const struct thread_poll *poll);
void switches_deliver_until(struct thread_states *states, struct history *history, int64_t time);

#endif
