#include "tools/probe/state-proc.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"

/* See proc_pid_stat(5). */
enum { USER_TICKS = 14, SYSTEM_TICKS, START_TICKS = 22 };

int task_open(int32_t tid, const char *name)
{
	char path[96];
	int fd;

	/* /proc/TID/stat alone would add up the whole process. */
	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", tid, tid, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

static int read_text(int fd, char *text, size_t size)
{
	ssize_t length = fd < 0 ? -1 : pread(fd, text, size - 1, 0);

	text[length < 0 ? 0 : length] = '\0';
	return fd < 0 ? fd : length < 0 ? -errno : 0;
}

int task_read(int32_t tid, const char *name, char *text, size_t size)
{
	int fd = task_open(tid, name);
	int result = read_text(fd, text, size);

	if (fd >= 0)
		close(fd);
	return result;
}

/* The second field is a name in brackets, which may hold anything. */
static uint64_t stat_ns(const char *stat, int field)
{
	const char *at = strrchr(stat, ')');

	for (int i = 2; at && i < field; i++)
		at = strchr(at + 1, ' ');
	return at ? strtoull(at, NULL, 10) * (LTTCTF_NS_PER_SECOND / sysconf(_SC_CLK_TCK)) : 0;
}

bool task_read_counters(int32_t tid, int fd, struct task_counters *counters)
{
	char text[1024];
	char *at = text;

	if (!(fd >= 0 ? read_text(fd, text, sizeof(text)) :
			task_read(tid, "schedstat", text, sizeof(text)))) {
		counters->running_ns = strtoull(at, &at, 10);
		counters->runnable_ns = strtoull(at, &at, 10);
		counters->slices = strtoull(at, &at, 10);
		return true;
	}
	/* A kernel without CONFIG_SCHED_INFO has only ticks. */
	if (fd >= 0 || task_read(tid, "stat", text, sizeof(text)))
		return false;
	*counters = (struct task_counters){ .running_ns = stat_ns(text, USER_TICKS) +
							  stat_ns(text, SYSTEM_TICKS) };
	return true;
}

/* The kernel escapes a newline in the thread's name. */
static uint64_t last_number(const char *status, const char *heading)
{
	const char *line = strstr(status, heading);
	const char *tab = line ? memrchr(line, '\t', strcspn(line + 1, "\n") + 1) : NULL;

	return tab ? strtoull(tab, NULL, 10) : 0;
}

bool task_read_status(int32_t tid, struct task_status *status)
{
	char text[16384];
	const char *state;

	task_read(tid, "status", text, sizeof(text));
	state = strstr(text, "\nState:\t");
	*status = (struct task_status){
		.state = state ? state[strlen("\nState:\t")] : 'X',
		.inner_tid = (int32_t)last_number(text, "\nNSpid:") ?: tid,
		.threads = last_number(text, "\nThreads:"),
		.blocks = last_number(text, "\nvoluntary_ctxt_switches:"),
	};
	return status->state != 'X' && status->state != 'Z';
}

int task_read_call(int32_t tid, struct task_call *call)
{
	char text[256];
	int result = task_read(tid, "syscall", text, sizeof(text));
	char *at;

	*call = (struct task_call){ .number = strtol(text, &at, 10) };
	if (result || at == text)
		return result ?: -EAGAIN;
	for (size_t i = 0; call->number >= 0 && i < 6; i++)
		call->arguments[i] = strtoull(at, &at, 16);
	call->sp = strtoull(at, &at, 16);
	call->pc = strtoull(at, &at, 16);
	return 0;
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
	char text[MAX_CHILDREN * sizeof("4194304 ")];
	char *at = text;
	size_t count = 0;

	task_read(tid, "children", text, sizeof(text));
	while (count < MAX_CHILDREN && (children[count] = (int32_t)strtol(at, &at, 10)) > 0)
		count++;
	return count;
}

uint64_t task_age_ns(int32_t tid)
{
	struct timespec now;
	char text[1024];

	if (task_read(tid, "stat", text, sizeof(text)))
		return UINT64_MAX;
	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * LTTCTF_NS_PER_SECOND + now.tv_nsec - stat_ns(text, START_TICKS);
}
