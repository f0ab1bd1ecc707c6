/* What /proc shows of a process's threads. Reading it does not disturb them. */
#ifndef LTTCTF_ATTACH_TASKS_H
#define LTTCTF_ATTACH_TASKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TASK_TEXT_SIZE 8192

struct task {
	int32_t tid;
	int32_t own_tid; /* in its pid namespace */
	int32_t pid;
	int32_t parent;
	int32_t tracer;
	char name[16];
	char state;
	bool is_kernels; /* a kernel thread, or a worker of io_uring */
	bool has_shadow_stack;
	int seccomp_mode;
	int cpu;
	uint32_t uid; /* effective */
	uint64_t blocked; /* signals */
	uint64_t caught;
	uint64_t sleeps; /* how often it has given up the processor */
};

/* A system call that a thread is in, or has just made. */
struct system_call {
	int64_t number;
	uint64_t arguments[6];
	uint64_t sp;
	uint64_t pc;
};

/* Reads /proc/TID/NAME, and ends it with a zero. Returns its size or a negative errno value. */
int task_read_file(int32_t tid, const char *name, char text[TASK_TEXT_SIZE]);

/* The number after `label` in such a text, or 0. */
uint64_t task_field(const char *text, const char *label, int base);

bool task_read(int32_t tid, struct task *task);

/* Those that have not ended, the main thread first. The caller frees them. */
struct task *tasks_read(int32_t pid, size_t *count);

/* Returns false unless the thread is asleep in one. */
bool task_read_call(int32_t tid, struct system_call *call);

/* A lower bound for how long a sleeping thread has slept. It may be 0. */
uint64_t task_asleep_ns(const struct task *task);

#endif
