/* What following a process needs from /proc. */
#ifndef LTTCTF_PROBE_PROC_H
#define LTTCTF_PROBE_PROC_H

#include "tools/probe/process.h"

struct proc_stat {
	char name[LTTCTF_THREAD_NAME_SIZE];
	bool is_runnable;
	bool is_exiting;
	bool is_in_exec;
	int32_t parent_pid;
	unsigned int thread_count;
	uint64_t start_ticks;
	uint64_t image_mark; /* an exec changes it, and a fork does not; 0 if it is unknown */
};

struct id_list {
	int32_t *items;
	size_t count;
	size_t capacity;
};

/* Whether /proc is there, and has the same pids as we do. */
bool proc_is_ours(void);

/* Returns false if the thread is gone. */
bool proc_read_stat(int32_t pid, int32_t tid, struct proc_stat *stat);

/* These two add to the list. */
void proc_list_threads(int32_t pid, struct id_list *list);
void proc_list_children(int32_t pid, int32_t tid, struct id_list *list);

/* `name` is "exe" or "cwd". The caller frees the result, which may be NULL. */
char *proc_read_link(int32_t pid, const char *name);

/* Leaves the command as it is if the arguments cannot be read. */
void proc_read_arguments(int32_t pid, struct command *command);

/* The kernel cuts a program's name short. This finds the rest, if the process still runs. */
void proc_complete_name(int32_t pid, char name[LTTCTF_NAME_SIZE]);

#endif
