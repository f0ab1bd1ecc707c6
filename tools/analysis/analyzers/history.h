/*
 * What each thread did, and whom it waited for. Libc calls, the scheduler's periods and samples
 * arrive at different times, so each has a track of its own, and they are joined when read.
 */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_HISTORY_H
#define LTTCTF_ANALYSIS_ANALYZERS_HISTORY_H

#include "tools/analysis/analyzers/locks.h"
#include "tools/analysis/analyzers/replies.h"
#include "tools/analysis/analyzers/thread-states.h"

enum activity_type {
	/* What the trace says of these is less than a thread's state says. */
	DOING_UNSEEN,
	DOING_LOST,
	DOING_CALL,
	DOING_EXEC,
	LAST_VAGUE_ACTIVITY = DOING_EXEC,

	DOING_RUNNING,
	DOING_SAMPLE,
	DOING_KERNEL_SAMPLE,
	DOING_POLLING, /* on a processor, in a call that waits for work */
	DOING_RUNNABLE,
	DOING_BLOCKED,
	DOING_STOPPED,
	DOING_PAGE_FAULT,
	DOING_LOCK,
	DOING_HANDOVER, /* a part of a wait for a lock in which nobody held it */
	DOING_FILE_LOCK,
	DOING_CONDITION,
	DOING_TIMEOUT, /* a wait for a condition that nobody signalled */
	DOING_JOIN,
	DOING_CHILD,
	DOING_SPAWN,
	DOING_FILE,
	DOING_PIPE,
	DOING_NET,
	DOING_REPLY,
	DOING_CLIENT, /* a wait for one to connect or to send */
	DOING_NET_EVENTS,
	DOING_EVENTS, /* in a process that uses no socket */
	DOING_SLEEP,
	DOING_SIGNAL,

	/* These are a request's, and no thread's. */
	DOING_STAGE,
	DOING_FURTHER_STAGES, /* than can be kept */
	DOING_QUEUE,
	DOING_AFTER_STAGES,
	DOING_NO_STAGE,
	ACTIVITY_TYPES
};

enum idleness {
	NOT_IDLE,
	/* Such as a sleep, which is the cause only if the program has nothing else to do. */
	MAY_BE_IDLE,
	IDLE,
};

/* Equal ones have one address. It has no padding, since its bytes are a key. */
struct activity {
	uint16_t type;
	uint16_t idleness;
	uint8_t ends_stall;
	uint8_t may_await_child; /* as make does in pselect() */
	uint16_t is_anonymous; /* it waits for a lock or the like that has no symbol */
	const char *call; /* these may be NULL */
	const char *target;
	struct lock *lock;
	const struct stack *stack;
};

struct segment {
	int64_t begin;
	int64_t end; /* INT64_MAX while it is open */
	const struct activity *activity;
	struct history *other; /* whom it waited for, or NULL */
};

/* In order of time. Only samples overlap. */
struct track {
	struct segment *items;
	size_t count;
	size_t capacity;
};

enum { TRACK_CALLS, TRACK_STATES, TRACK_REPLIES, TRACK_SAMPLES, TRACKS };

/* One thread. A main thread keeps its history through an exec. */
struct history {
	struct history *next; /* in the order of their first events */
	struct process_history *process;
	struct thread *thread; /* the latest; NULL for a main thread that has had no event */
	int64_t begin;
	int64_t end; /* INT64_MAX until it is known to have ended */
	int64_t whole_since; /* the end of the last gap in its own events, or 0 */
	struct track tracks[TRACKS];
	bool is_selected;
	bool has_exited;
	bool has_states;
	bool has_been_idle; /* at some poll */
	bool has_joined;
	bool has_waited_for_lock;

	/* For history-calls.c. */
	size_t own_spans;
	unsigned int sleeps; /* since it last waited for work */
	bool has_waited_for_work;
	bool is_in_request; /* it has read from a client, and not answered */
	bool expects_reply; /* its last transfer was a request */
	int64_t transfer_time;
	uint64_t interrupted_futex; /* the address, if a signal ended its latest futex call */
	int64_t interrupted_since;
	int64_t poll_end;
	int64_t last_set; /* the descriptor of its latest epoll set, plus one */
	int64_t client_set; /* the same, of the latest that told it of a request */
	int64_t quiet_until; /* nothing that it has yet to read had come by then */

	/* For causes.c: the tracks are forgotten until then. */
	int64_t summarized_until;
	struct summary *summaries;

	/* For slowest.c. */
	int64_t searched_until;
	int64_t stall_begin; /* or 0 */
	uint64_t stall_sleep_ns;
};

/* One process, through its execs. */
struct process_history {
	struct history main;
	const struct process *latest;
	struct process_history *parent;
	struct track children; /* those that have ended: each `begin` is an end */
	struct map handles; /* histories, by pthread_t */
	int64_t first_call_time; /* these three may be 0 */
	int64_t attach_time;
	int64_t exit_time;
	bool has_children;
	bool has_runtime; /* it is not seen from outside alone */
	bool has_sockets;
	bool is_server;
};

/* A time in which a thread did one thing. */
struct piece {
	int64_t begin;
	int64_t end;
	const struct activity *activity;
	struct history *other;
	const struct stack *stack; /* the activity's, or else one that a poll saw */
	const struct activity *delayed; /* the call in which it was runnable, or NULL */
	int64_t wait_begin; /* of the whole wait that this is a part of */
	int64_t wait_end;
	bool is_running;
	bool ends_stall;
};

struct answered_request {
	struct history *client;
	const struct activity *activity;
	struct history *server; /* NULL unless it is in the trace, and no other can have answered */
	int64_t begin;
	int64_t arrival; /* the reply had not come before this */
	int64_t end;
	const struct reply *reply;
};

struct histories {
	struct analysis *analysis;
	struct locks *locks;
	struct targets *targets;
	struct thread_states *states;
	struct history *first;
	struct history *last;
	struct dictionary activities;
	const struct activity *plain[ACTIVITY_TYPES]; /* those that have only a type */
	struct dictionary turns; /* a track of holders for each lock */
	struct map channels; /* who last wrote to each pipe, port and semaphore */
	size_t added; /* segments, since the owner last cleared this */
	uint64_t requests; /* how often a wait for work got some */
	uint64_t period_ns; /* of the latest sample, or 0 */
	bool has_cpu_events;
	bool has_kernel_samples;
	bool has_lost_samples; /* or may have */
	bool has_states;
	bool has_running; /* by those states */
	bool has_calls;
	bool has_runtime; /* some events came from inside a process */
	uint64_t approximate_ns;
	uint64_t estimated_ns;
	void (*on_reply)(void *context, const struct answered_request *request);
	void *context;
};

/* Adds the analyzer, and those that it needs. */
struct histories *histories_add(struct analysis *analysis);

/* Brings the tracks up to this time, which must not be after the current event. */
void histories_flush(struct histories *histories, int64_t time);

#define FOR_EACH_HISTORY(history, histories) \
	for (struct history *history = (histories)->first; history; history = history->next)

struct history *history_of(struct histories *histories, struct thread *thread);

/* The main thread of the latest process with this pid, on the host of that one; or NULL. */
struct history *history_of_pid(const struct histories *histories, const struct process *same_host,
			       int64_t pid);

/* After this, nothing is known of it. */
int64_t history_last_seen(const struct history *history);

static inline bool history_is_child_of(const struct history *child, const struct history *parent)
{
	return child->process->parent == parent->process;
}

/* The child that ended last between these times, or NULL. */
struct history *history_ended_child(const struct history *parent, int64_t begin, int64_t end);

const struct activity *activity_of(struct histories *histories, struct activity activity);

/* What would overlap the last segment is left out. */
void track_add(struct histories *histories, struct track *track, struct segment segment);

static inline struct segment *track_last(const struct track *track)
{
	return track->count ? &track->items[track->count - 1] : NULL;
}

/* Forgets the segments that have ended by then. */
void track_trim(struct track *track, int64_t time);

/* Reads a track from later times to earlier ones. */
struct track_reader {
	const struct segment *items;
	size_t left;
};

/* It starts with the segments that begin before this time. */
struct track_reader track_read(const struct track *track, int64_t end);

/* The segment just before `end`, or NULL. It raises `*begin` to where that answer changes. */
const struct segment *track_before(struct track_reader *reader, int64_t *begin, int64_t end);

/* Divides a time into pieces, and gives the last first. */
struct piece_reader {
	struct histories *histories;
	struct track_reader tracks[TRACKS];
	int64_t begin;
	int64_t end; /* of the next piece; the caller may put back a part of the last */
};

struct piece_reader pieces_read(struct histories *histories, const struct history *history,
				int64_t begin, int64_t end);
bool pieces_next(struct piece_reader *reader, struct piece *piece);

/* From history-calls.c and its neighbours. The analyzer adds this to the operation of a call. */
#define FIRST_CALL_OPERATION 16
int history_classify_call(const struct event_class *class);
void history_handle_call(struct histories *histories, struct history *history,
			 const struct event *event, int operation);
void history_abandon_call(struct histories *histories, struct history *history, bool is_last);
void history_close_call(struct history *history, int64_t time);
void history_handle_reply(void *state, const struct reply *reply);

/* From history-states.c. */
void history_handle_period(void *state, const struct thread_period *period);

#endif
