/* What /proc shows of one thread. Reading it does not disturb the thread. */
#ifndef LTTCTF_COMMON_TASK_H
#define LTTCTF_COMMON_TASK_H

#include <stdbool.h>
#include <stdint.h>

#include "tools/common/buffer.h"

#define TASK_TEXT_SIZE 8192

struct task {
	/* Both files tell these. */
	int32_t tid;
	int32_t parent;
	char state; /* R, S, D and so on */
	unsigned int thread_count; /* of its process */

	/* From stat. */
	char name[16];
	bool is_kernels; /* a kernel thread, or a worker of io_uring */
	bool is_exiting;
	bool is_in_exec;
	int cpu;
	int exit_status; /* as wait() gives it */
	uint64_t used_ticks;
	uint64_t start_ticks;
	uint64_t image_mark; /* an exec changes it, and a fork does not; 0 if it is unknown */

	/* From status. */
	int32_t pid;
	int32_t own_tid; /* in its pid namespace */
	int32_t tracer;
	uint32_t real_uid;
	uint32_t uid; /* effective */
	uint32_t file_uid; /* of the files that it makes */
	uint32_t gid;
	int seccomp_mode;
	bool has_shadow_stack;
	uint64_t blocked; /* signals */
	uint64_t caught;
	uint64_t sleeps; /* how often it has given up the processor */
};

static inline uint64_t task_image_mark(uint64_t code_start, uint64_t stack_start)
{
	return code_start * 3 + stack_start;
}

/* A system call that a thread is in, or has just made. */
struct system_call {
	int64_t number; /* -1 outside any */
	uint64_t arguments[6];
	uint64_t sp;
	uint64_t pc;
};

struct id_list {
	int32_t *items;
	size_t count;
	size_t capacity;
};

/* Returns a descriptor for one of its files, or a negative errno value. */
int task_open(int32_t tid, const char *name);

/* Reads the start of a file, and ends that with a zero. Returns its size or a negative errno. */
int task_read_file(int32_t tid, const char *name, char text[TASK_TEXT_SIZE]);

/* All of a file, with a zero beyond its size, which is 0 on failure. The caller frees the data. */
struct buffer task_read_whole(int32_t tid, const char *name);

/* The number after `label` in such a text, or 0. */
uint64_t task_field(const char *text, const char *label, int base);

/*
 * These zero what they do not read. They return false and set errno if the thread is gone, or its
 * file cannot be opened. A zombie is still there.
 */
bool task_read_stat(int32_t tid, struct task *task);
bool task_read_status(int32_t tid, struct task *task);
bool task_read(int32_t tid, struct task *task);

/* As task_read_stat(), but the time and the exit status are those of the whole process. */
bool task_read_process_stat(int32_t pid, struct task *task);

static inline bool task_has_ended(const struct task *task)
{
	return task->state == 'Z' || task->state == 'X';
}

uint64_t task_ticks_to_ns(uint64_t ticks);

/* The time since it was created, which the kernel rounds to a tick. It needs `start_ticks`. */
uint64_t task_age_ns(const struct task *task);

/* Returns 0, -EAGAIN if it is running, or another negative errno value. */
int task_read_syscall(int32_t tid, struct system_call *call);

/* These two add to the list. A thread's children are those that it started itself. */
void task_list_threads(int32_t pid, struct id_list *list);
void task_list_children(int32_t tid, struct id_list *list);

/* The inode of its pid namespace, or 0. */
uint32_t task_pid_namespace(int32_t tid);

#endif
