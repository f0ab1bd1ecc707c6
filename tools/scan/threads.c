#include "tools/scan/threads.h"

#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/attach/place.h"
#include "tools/attach/waits.h"
#include "tools/scan/memory.h"

#ifdef __x86_64__
#define RED_ZONE_SIZE 128
#else
#define RED_ZONE_SIZE 0
#endif

#define MAX_ROUNDS 200
#define NAP_US 200
#define MAX_EXIT_NS (200 * LTTCTF_NS_PER_MS)

#define CANNOT_PAUSE "one of its threads cannot be paused, as under a debugger or without ptrace"

static void add_thread(struct held_threads *threads, const struct held_thread *thread)
{
	threads->items =
		xgrow(threads->items, &threads->capacity, threads->count + 1, sizeof(*thread));
	threads->items[threads->count++] = *thread;
}

void threads_add_waiting(struct held_threads *threads, const struct tracee *tracee, int32_t own_tid,
			 uint64_t stack_start)
{
	size_t count;
	struct task *tasks = tasks_read(tracee->pid, &count);

	for (size_t i = 0; i < count; i++) {
		if (tasks[i].own_tid == own_tid)
			add_thread(threads, &(struct held_thread){
						    tasks[i], .stack_start = stack_start & -WORD });
	}
	free(tasks);
}

#ifdef __x86_64__

/* Returns 0, -EAGAIN to try again, or another negative errno value if it cannot be paused. */
static int pause_thread(struct held_thread *thread, const struct tracee *tracee, struct range place,
			const struct system_call *asleep)
{
	const struct task *task = &thread->task;
	int result;

	if (asleep && (!place.size || wait_of(task->tid, asleep).kind == WAIT_OTHER))
		return -EBUSY;
	result = pause_begin(&thread->pause, tracee, place, task, asleep, true);
	if (result) {
		pause_end(&thread->pause);
		return result;
	}
	thread->registers = remote_registers_from_ptrace(&thread->pause.found);
	thread->was_computing = !thread->pause.was_waiting;
	if (thread->was_computing)
		ptrace(PTRACE_GETREGSET, task->tid, (long)NT_X86_XSTATE,
		       &(struct iovec){ thread->vectors, sizeof(thread->vectors) });
	return 0;
}

#define FIND_PLACE(tracee) place_find(tracee)
#define RESUME(thread) pause_end(&(thread)->pause)

#else

#define FIND_PLACE(tracee) ((struct range){ 0 })
#define pause_thread(thread, tracee, place, asleep) ((void)(tracee), (void)(place), -EBUSY)
#define RESUME(thread) ((void)0)

#endif

static bool hold_thread(struct held_threads *threads, const struct tracee *tracee,
			struct range place, const struct task *task)
{
	struct held_thread thread = { .task = *task };
	struct system_call call;
	bool is_still = task->state != 'R' && task_read_syscall(task->tid, &call) == 0;
	bool is_asleep = is_still && task->state == 'S' && call.number >= 0;
	int result = task->state == 'R' || is_asleep ?
			     pause_thread(&thread, tracee, place, is_asleep ? &call : NULL) :
			     -EBUSY;

	/* A thread that waits for a disk will soon run again. */
	if (result && (result == -EAGAIN || !is_still || task->state == 'D'))
		return false;
	thread.is_partly_known = result;
	if (result)
		thread.registers = remote_registers_from_syscall(is_asleep ? call.arguments : NULL,
								 call.sp, call.pc);
	thread.stack_start = (thread.registers.values[REMOTE_SP] - RED_ZONE_SIZE) & -WORD;
	add_thread(threads, &thread);
	return true;
}

/* A thread may start another just before it is paused, so the last round must find no new one. */
const char *threads_pause(struct held_threads *threads, const struct tracee *tracee,
			  uint64_t deadline_ns)
{
	struct range place = FIND_PLACE(tracee);
	struct map held = { 0 };
	bool is_done = false;

	for (size_t i = 0; i < threads->count; i++)
		map_get(&held, (uint32_t)threads->items[i].task.tid);
	for (int round = 0; !is_done && round < MAX_ROUNDS && lttctf_monotonic_ns() < deadline_ns;
	     round++) {
		struct id_list tids = { 0 };
		bool has_failed = false;
		struct task task;

		task_list_threads(tracee->pid, &tids);
		is_done = true;
		for (size_t i = 0; i < tids.count; i++) {
			if (map_find(&held, (uint32_t)tids.items[i]) ||
			    !task_read(tids.items[i], &task) || task.pid != tracee->pid ||
			    task.is_kernels || task_has_ended(&task))
				continue;
			is_done = false;
			if (hold_thread(threads, tracee, place, &task))
				map_get(&held, (uint32_t)task.tid);
			else
				has_failed = true;
		}
		free(tids.items);
		if (has_failed)
			usleep(NAP_US);
	}
	map_free(&held);
	if (is_done)
		return NULL;
	return lttctf_monotonic_ns() < deadline_ns ? CANNOT_PAUSE : SCAN_TOO_SLOW;
}

const char *threads_check_unmoved(const struct held_threads *threads)
{
	bool has_run = false;
	struct task now;

	for (size_t i = 0; i < threads->count; i++) {
		const struct task *then = &threads->items[i].task;

		has_run |= threads->items[i].is_partly_known &&
			   (!task_read(then->tid, &now) || now.state != then->state ||
			    now.sleeps != then->sleeps);
	}
	return has_run ? CANNOT_PAUSE : NULL;
}

void threads_await_first(const struct held_threads *threads)
{
	uint64_t deadline_ns = lttctf_monotonic_ns() + MAX_EXIT_NS;
	struct task now;

	while (task_read(threads->items->task.tid, &now) &&
	       (now.state == 'R' || now.state == 'D') && lttctf_monotonic_ns() < deadline_ns)
		usleep(NAP_US);
}

void threads_release(struct held_threads *threads)
{
	for (size_t i = 0; i < threads->count; i++)
		RESUME(&threads->items[i]);
}
