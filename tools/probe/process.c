#include "tools/probe/process.h"

#include "tools/common/map.h"

struct process *all_processes;

static struct map by_pid;
static struct map by_tid;

static void *find(const struct map *map, int32_t id)
{
	void **found = map_find(map, (uint32_t)id);

	return found ? *found : NULL;
}

struct process *process_find(int32_t pid)
{
	return find(&by_pid, pid);
}

struct thread *thread_find(int32_t tid)
{
	return find(&by_tid, tid);
}

struct process *process_table_add(int32_t pid)
{
	struct process *process = xcalloc(1, sizeof(*process));

	process->next = all_processes;
	process->pid = pid;
	all_processes = process;
	*(void **)map_get(&by_pid, (uint32_t)pid) = process;
	return process;
}

struct thread *thread_table_add(struct process *process, int32_t tid)
{
	struct thread *thread = xcalloc(1, sizeof(*thread));

	thread->next = process->threads;
	thread->process = process;
	thread->tid = tid;
	process->threads = thread;
	process->live_threads++;
	*(void **)map_get(&by_tid, (uint32_t)tid) = thread;
	return thread;
}

void process_table_mark_ended(struct process *process)
{
	process->has_ended = true;
	map_remove(&by_pid, map_find(&by_pid, (uint32_t)process->pid));
}

void thread_table_mark_ended(struct thread *thread)
{
	thread->has_ended = true;
	thread->process->live_threads--;
	map_remove(&by_tid, map_find(&by_tid, (uint32_t)thread->tid));
}
