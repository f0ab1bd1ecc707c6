/* Records @syscalls from outside, where the shim does not. The code is in syscalls/. */
#ifndef LTTCTF_PROBE_SYSCALLS_H
#define LTTCTF_PROBE_SYSCALLS_H

#include "tools/probe/source.h"

extern const struct source syscalls_source;

/* The sessions that may get the process's system calls from the probe. */
uint32_t syscalls_sessions_for(const struct process *process);

/* While it is, its ring must be read, and it must be detached as soon as no process needs it. */
bool syscalls_has_ebpf_attached(void);

/* Between these, a process that cannot be recorded for these sessions makes the request fail. */
void syscalls_begin_request(uint32_t sessions, bool is_for_running);
void syscalls_end_request(void);

#endif
