/* Begins and ends processes and threads, whether a record or /proc has told of that. */
#ifndef LTTCTF_PROBE_LIFECYCLE_H
#define LTTCTF_PROBE_LIFECYCLE_H

#include "tools/probe/perf-set.h"
#include "tools/probe/process.h"

/* When a process last began, or 0. */
extern uint64_t lifecycle_last_birth_ns;

/* These three give a process without threads. `program` may have been cut short by the kernel. */
struct process *lifecycle_add_running(int32_t pid, int32_t parent_pid, const char *program,
				      struct reach reach);
struct process *lifecycle_fork(struct process *parent, int32_t pid);
struct process *lifecycle_exec(struct process *old, const char *program, enum origin origin);

struct thread *lifecycle_add_thread(struct process *process, int32_t tid, const char *name);
void lifecycle_rename_thread(struct thread *thread, const char *name);
void lifecycle_end_thread(struct thread *thread);
void lifecycle_end_process(struct process *process);

/* Call it when the rules or the process's reach have changed. */
void lifecycle_apply_rules(struct process *process);

/* The perf events that the sessions want on its threads. */
struct perf_config lifecycle_wanted_config(const struct process *process);

struct reach lifecycle_reach_of_children(const struct process *parent);

/* Finds out and writes its command, unless that is done or it is still in its exec. */
void lifecycle_describe(struct process *process);

/* Call it when the process maps the runtime or the shim. */
void lifecycle_note_runtime(struct process *process);

/* Frees what has ended, and closes the perf events that nobody wants. Catch up first. */
void lifecycle_sweep(void);

/* Makes the next sweep look at everything. */
void lifecycle_note_change(void);

#endif
