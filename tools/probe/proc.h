/* What following a process needs from /proc. */
#ifndef LTTCTF_PROBE_PROC_H
#define LTTCTF_PROBE_PROC_H

#include "tools/common/task.h"
#include "tools/probe/process.h"

/* Whether /proc is there, and has the same pids as we do. */
bool proc_is_ours(void);

/* Returns false if the thread is gone. */
bool proc_read_stat(int32_t tid, struct task *stat);

/* `name` is "exe" or "cwd". The caller frees the result, which may be NULL. */
char *proc_read_link(int32_t pid, const char *name);

/* Leaves the command as it is if the arguments cannot be read. */
void proc_read_arguments(int32_t pid, struct command *command);

/* The kernel cuts a program's name short. This finds the rest, if the process still runs. */
void proc_complete_name(int32_t pid, char name[LTTCTF_NAME_SIZE]);

#endif
