/* The fields `state` and `wait` of sched:state. Traces hold these numbers, so only add to them. */
#ifndef LTTCTF_PROTOCOL_THREAD_WAIT_H
#define LTTCTF_PROTOCOL_THREAD_WAIT_H

#include <stdbool.h>

enum polled_state {
	POLLED_RUNNING, /* on a processor, or waiting for one */
	POLLED_BLOCKED,
	POLLED_WOKEN, /* it was blocked as described, but ran again before the event was stamped */
	POLLED_EXITED,
};

#define POLLED_STATE_NAMES "running", "blocked", "woken", "exited"

enum wait_kind {
	WAIT_NONE, /* it is not blocked */
	WAIT_OTHER,
	WAIT_MUTEX,
	WAIT_RWLOCK,
	WAIT_FUTEX_LOCK, /* a lock that does not record its owner, such as malloc's */
	WAIT_CONDITION,
	WAIT_SEMAPHORE,
	WAIT_BARRIER,
	WAIT_JOIN,
	WAIT_FUTEX, /* any other, such as Go's and Rust's */
	WAIT_CHILD,
	WAIT_FILE,
	WAIT_FILE_LOCK,
	WAIT_PAGE, /* for the kernel, outside any system call */
	WAIT_PIPE,
	WAIT_TERMINAL,
	WAIT_NET,
	WAIT_ACCEPT,
	WAIT_EVENTS, /* in poll, select or epoll, for nothing that it has asked for */
	WAIT_SLEEP,
	WAIT_SIGNAL,
	WAIT_STOPPED,
	WAIT_KINDS
};

#define WAIT_KIND_NAMES                                                                          \
	"none", "other", "mutex", "rwlock", "lock", "condition", "semaphore", "barrier", "join", \
		"futex", "child", "file", "file_lock", "page", "pipe", "terminal", "net",        \
		"accept", "events", "sleep", "signal", "stopped"

static inline const char *wait_kind_name(enum wait_kind kind)
{
	static const char *const names[WAIT_KINDS] = { WAIT_KIND_NAMES };

	return names[kind];
}

/* Whether the field `owner` is a thread's id, and not a process's. */
static inline bool wait_kind_has_thread(enum wait_kind kind)
{
	return kind == WAIT_MUTEX || kind == WAIT_RWLOCK || kind == WAIT_JOIN;
}

#endif
