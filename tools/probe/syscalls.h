/* Records @syscalls from outside, where the shim does not. The code is in syscalls/. */
#ifndef LTTCTF_PROBE_SYSCALLS_H
#define LTTCTF_PROBE_SYSCALLS_H

#include "tools/probe/source.h"

extern const struct source syscalls_source;

/* The sessions that may get the process's system calls from the probe. */
uint32_t syscalls_sessions_for(const struct process *process);

/* Why some process since the last call could not be recorded, for the caller to free; or NULL. */
char *syscalls_take_refusal(void);

#endif
