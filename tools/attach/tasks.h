/* The threads among which an attach chooses, as /proc shows them. */
#ifndef LTTCTF_ATTACH_TASKS_H
#define LTTCTF_ATTACH_TASKS_H

#include "tools/common/task.h"

/* Those that have not ended, the main thread first. The caller frees them. */
struct task *tasks_read(int32_t pid, size_t *count);

/* Returns false unless the thread is asleep in one. */
bool task_read_call(int32_t tid, struct system_call *call);

/* A lower bound for how long a sleeping thread has slept. It may be 0. */
uint64_t task_asleep_ns(const struct task *task);

#endif
