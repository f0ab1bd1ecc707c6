#include "tools/probe/state-proc.h"

#include <fcntl.h>
#include <unistd.h>

bool task_read_counters(int32_t tid, int fd, struct task_counters *counters)
{
	char text[TASK_TEXT_SIZE];
	ssize_t size = fd >= 0 ? pread(fd, text, sizeof(text) - 1, 0) :
				 task_read_file(tid, "schedstat", text);
	struct task task;
	char *at = text;

	if (size >= 0) {
		text[size] = '\0';
		counters->running_ns = strtoull(at, &at, 10);
		counters->runnable_ns = strtoull(at, &at, 10);
		counters->slices = strtoull(at, &at, 10);
		return true;
	}
	/* A kernel without CONFIG_SCHED_INFO has only ticks. */
	if (fd >= 0 || !task_read_stat(tid, &task))
		return false;
	*counters = (struct task_counters){ .running_ns = task_ticks_to_ns(task.used_ticks) };
	return true;
}

bool task_read_living(int32_t tid, struct task *status)
{
	return task_read_status(tid, status) && !task_has_ended(status);
}

void task_read_wchan(int32_t tid, char *name, size_t size)
{
	char text[TASK_TEXT_SIZE];

	task_read_file(tid, "wchan", text);
	snprintf(name, size, "%.*s", (int)size - 1, text);
}

/* Unlike stat(), this never waits for the file system that the thread may be stuck in. */
void task_read_path(int32_t tid, int fd, char *path, size_t size)
{
	char link[64];
	ssize_t length;

	if (fd == AT_FDCWD)
		snprintf(link, sizeof(link), "/proc/%d/cwd", tid);
	else
		snprintf(link, sizeof(link), "/proc/%d/fd/%d", tid, fd);
	length = readlink(link, path, size - 1);
	path[length < 0 ? 0 : length] = '\0';
}

size_t task_read_children(int32_t tid, int32_t *children)
{
	struct id_list all = { 0 };
	size_t count = 0;

	task_list_children(tid, &all);
	for (; count < all.count && count < MAX_CHILDREN; count++)
		children[count] = all.items[count];
	free(all.items);
	return count;
}
