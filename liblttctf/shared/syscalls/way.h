/* How the shim shows a tracer outside the process that it records the system calls itself. */
#ifndef LTTCTF_SHARED_SYSCALLS_WAY_H
#define LTTCTF_SHARED_SYSCALLS_WAY_H

/* Before its first recorded call it makes a FUTEX_WAKE_PRIVATE of no one, with this as `val3`. */
#define LTTCTF_SYSCALLS_REWRITTEN 0x6c747466

/* From then on, a line of /proc/PID/maps holds this name. */
#define LTTCTF_SYSCALLS_MAPPING "lttctf-syscalls"

/* The shim's journal event for the same. */
#define LTTCTF_EVENT_REWRITTEN "lttctf:syscalls_rewritten"

#endif
