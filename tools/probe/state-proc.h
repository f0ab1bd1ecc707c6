/* What sched:state reads of one thread in /proc, beyond what task.h has. */
#ifndef LTTCTF_PROBE_STATE_PROC_H
#define LTTCTF_PROBE_STATE_PROC_H

#include "tools/common/task.h"

#define MAX_CHILDREN 256

struct task_counters {
	uint64_t running_ns;
	uint64_t runnable_ns;
	uint64_t slices; /* how often it has got a processor */
};

/* `fd` is its open schedstat, or -1. Returns false if it has gone. */
bool task_read_counters(int32_t tid, int fd, struct task_counters *counters);

/* As task_read_status(), but a zombie has gone. */
bool task_read_living(int32_t tid, struct task *status);

/* The kernel's function in which it sleeps, or "0". */
void task_read_wchan(int32_t tid, char *name, size_t size);

/* The path of a descriptor, or for AT_FDCWD of the working directory; or "". */
void task_read_path(int32_t tid, int fd, char *path, size_t size);

/* Those that this thread started. Returns how many, up to MAX_CHILDREN. */
size_t task_read_children(int32_t tid, int32_t *children);

#endif
