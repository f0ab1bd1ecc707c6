/* The files of one thread in /proc. Its id serves as the directory, as a process's does. */
#ifndef LTTCTF_PROBE_STATE_PROC_H
#define LTTCTF_PROBE_STATE_PROC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_CHILDREN 256

struct task_counters {
	uint64_t running_ns;
	uint64_t runnable_ns;
	uint64_t slices; /* how often it has got a processor */
};

struct task_status {
	char state; /* R, S, D and so on */
	int32_t inner_tid; /* as its own pid namespace has it */
	uint64_t threads;
	uint64_t blocks;
};

/* Registers of a thread that is not running. */
struct task_call {
	long number; /* -1 outside any system call */
	uint64_t arguments[6];
	uint64_t sp;
	uint64_t pc;
};

/* Returns a descriptor or a negative errno value. */
int task_open(int32_t tid, const char *name);

/* Returns 0 or a negative errno value. The text is always terminated. */
int task_read(int32_t tid, const char *name, char *text, size_t size);

/* `fd` is its open schedstat, or -1. These two return false if it has gone. */
bool task_read_counters(int32_t tid, int fd, struct task_counters *counters);
bool task_read_status(int32_t tid, struct task_status *status);

/* Returns 0, -EAGAIN if it is running, or another negative errno value. */
int task_read_call(int32_t tid, struct task_call *call);

/* The path of a descriptor, or for AT_FDCWD of the working directory; or "". */
void task_read_path(int32_t tid, int fd, char *path, size_t size);

/* Those that this thread started. Returns how many, up to MAX_CHILDREN. */
size_t task_read_children(int32_t tid, int32_t *children);

/* Time since it was created, which the kernel rounds to 10 ms; or UINT64_MAX. */
uint64_t task_age_ns(int32_t tid);

#endif
