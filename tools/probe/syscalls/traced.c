#include "tools/probe/syscalls/traced.h"

#include "tools/common/task.h"
#include "tools/probe/lifecycle.h"

struct traced_thread *traced_thread_of(struct thread *thread)
{
	thread->syscalls = thread->syscalls ?: xcalloc(1, sizeof(struct traced_thread));
	return thread->syscalls;
}

struct thread *traced_find_thread(int32_t pid, int32_t tid)
{
	struct thread *thread = thread_find(tid);
	struct process *process;
	struct task task;

	if (thread && thread->process->pid == pid)
		return thread;
	process = process_find(pid);
	if (!process)
		return NULL;
	return lifecycle_add_thread(process, tid,
				    task_read_stat(tid, &task) ? task.name : process->program);
}

struct thread *traced_fork(struct process *parent, const char *name, int32_t pid, int32_t tid)
{
	struct thread *thread = thread_find(tid);

	if (thread && thread->process->pid == pid)
		return thread;
	return lifecycle_add_thread(process_find(pid) ?: lifecycle_fork(parent, pid), tid, name);
}

struct thread *traced_exec(int32_t pid, const char *name)
{
	struct process *process = process_find(pid);
	struct thread *thread;

	if (process && !process->syscalls->is_new_image)
		process = lifecycle_exec(process, name, ORIGIN_EXEC);
	if (!process)
		return NULL;
	process->syscalls->is_new_image = false;
	thread = thread_find(pid);
	return thread && thread->process == process ? thread :
						      lifecycle_add_thread(process, pid, name);
}

void traced_end(int32_t tid)
{
	struct thread *thread = thread_find(tid);

	if (!thread || thread->set)
		return;
	lifecycle_end_thread(thread);
	/* A process that no session wants may have threads that we do not know. */
	if (!thread->process->live_threads && thread->process->sessions)
		thread->process->needs_check = true;
}

void traced_take(struct process *process, enum mechanism mechanism)
{
	process->syscalls->mechanism = mechanism;
	if (process->syscalls->place != PLACE_UNKNOWN)
		return;
	process->syscalls->place = PLACE_OUTSIDE;
	lifecycle_apply_rules(process);
}

void traced_rewritten(struct process *process)
{
	process->syscalls->place = PLACE_INSIDE;
	lifecycle_apply_rules(process);
}
