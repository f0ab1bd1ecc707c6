#include "tools/attach/tasks.h"

#include <sched.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tools/common/alloc.h"

struct task *tasks_read(int32_t pid, size_t *count)
{
	struct id_list tids = { 0 };
	struct task *tasks;

	/* The kernel lists the main thread first. */
	task_list_threads(pid, &tids);
	tasks = xcalloc(tids.count + 1, sizeof(*tasks));
	*count = 0;
	for (size_t i = 0; i < tids.count; i++) {
		struct task *task = &tasks[*count];

		*count +=
			task_read(tids.items[i], task) && task->pid == pid && !task_has_ended(task);
	}
	free(tids.items);
	return tasks;
}

bool task_read_call(int32_t tid, struct system_call *call)
{
	return task_read_syscall(tid, call) == 0 && call->number >= 0;
}

/* By the scheduler's clock of the thread's processor; 0 if it is unknown. */
static uint64_t last_ran_ns(int32_t tid)
{
	char text[TASK_TEXT_SIZE];
	const char *value;
	char *point;
	uint64_t ms;

	task_read_file(tid, "sched", text);
	/* The thread's name comes first, but is too short to imitate this. */
	value = strchr(strstr(text, "\nse.exec_start    ") ?: "", ':');
	if (!value)
		return 0;
	ms = strtoull(value + 1, &point, 10);
	return *point == '.' ? ms * 1000000 + strtoull(point + 1, NULL, 10) : 0;
}

/*
 * Each processor has its own scheduler clock, which leaves out interrupts and stolen time. The only
 * way to read it is to run there.
 */
uint64_t task_asleep_ns(const struct task *task)
{
	uint64_t then = last_ran_ns(task->tid);
	cpu_set_t before, one;
	uint64_t now;

	CPU_ZERO(&one);
	CPU_SET(task->cpu, &one);
	if (!then || sched_getaffinity(0, sizeof(before), &before) < 0 ||
	    sched_setaffinity(0, sizeof(one), &one) < 0)
		return 0;
	/* Asking for our processor time brings our own entry up to date. */
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &(struct timespec){ 0 });
	now = last_ran_ns(gettid());
	sched_setaffinity(0, sizeof(before), &before);
	/* NTP may slow the clock of timeouts by 0.05%. */
	return now > then ? (now - then) - (now - then) / 1000 : 0;
}
