/* Records the two halves of a system call. A call's sites are made when it is first met. */
#ifndef LTTCTF_PRELOAD_SYSCALLS_EVENTS_H
#define LTTCTF_PRELOAD_SYSCALLS_EVENTS_H

#include "liblttctf/emit/emit.h"
#include "liblttctf/shared/syscalls/slots.h"

struct syscall_span {
	struct lttctf_syscall_call call; /* the caller fills in its number and arguments */
	struct syscall_sites *sites; /* NULL if it is not being recorded */
	struct lttctf_span_start start;
};

/* Whether a session wants some system call of this process. */
bool syscall_events_are_wanted(void);

/* Until this has succeeded, no call is recorded. */
bool syscall_events_enable(void);
bool syscall_events_are_enabled(void);

void syscall_begin(struct syscall_span *span);
void syscall_end(const struct syscall_span *span, int64_t result);

#endif
