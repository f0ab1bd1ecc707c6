/* The system calls that a thread may be paused in, and how each takes it. */
#ifndef LTTCTF_ATTACH_WAITS_H
#define LTTCTF_ATTACH_WAITS_H

#include "tools/attach/tasks.h"

/* From the best thread to pause to the worst. */
enum wait_kind {
	WAIT_EXACT, /* the kernel restarts it, and it ends when it would have */
	WAIT_TIMED, /* it must be issued again, with what is left of its timeout */
	WAIT_NONE, /* the thread is in no call */
	WAIT_SOCKET, /* a timeout that was set on the socket would start again */
	WAIT_TRANSFER, /* it may return early, and the stub must then transfer the rest */
	WAIT_OTHER, /* it may not survive a pause */
};

struct wait {
	enum wait_kind kind;
	int timeout; /* for WAIT_TIMED, the index of that argument; or -1 */
	bool is_timeout_in_ms; /* otherwise it points to a timespec */
	bool may_be_allocators; /* an allocator may make this call while it holds a lock */
};

struct wait wait_of(int32_t tid, const struct system_call *call);

/* Whether the call fails with EINTR after a stop, and can simply be issued again. */
bool wait_can_be_repeated(int64_t number);

/* Whether it is how glibc waits for a mutex, or for a lock of its own. */
bool wait_is_for_lock(const struct system_call *call);

#endif
