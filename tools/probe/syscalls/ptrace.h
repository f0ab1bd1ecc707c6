/*
 * Stops a program at each system call. The kernel lets every thread go if the probe ends. A thread
 * is also let go before it does what it could not do under a tracer.
 */
#ifndef LTTCTF_PROBE_SYSCALLS_PTRACE_H
#define LTTCTF_PROBE_SYSCALLS_PTRACE_H

#include "tools/probe/process.h"

/*
 * Takes what a process of lttctf's, which has one thread, starts or executes next. Sets errno on
 * failure.
 */
bool ptrace_seize(int epoll, struct process *launcher);

/* Handles stops until there is a pause, or other work is due. Returns false in the second case. */
bool ptrace_serve(void);

/* Whether the program would run with less than its privileges, if we traced it. */
bool ptrace_would_weaken(const char *path);

#endif
