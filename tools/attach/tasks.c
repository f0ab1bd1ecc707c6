#include "tools/attach/tasks.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/common/io.h"
#include "tools/common/listing.h"

/* See proc(5), and PF_KTHREAD and PF_IO_WORKER in the kernel's sched.h. */
#define FLAGS_FIELD 9
#define CPU_FIELD 39
#define FLAGS_OF_KERNEL_THREADS 0x200010

/* It lists the user's groups, of which there may be 65,536. */
#define MAX_STATUS_SIZE (1 << 20)

static int open_file(int32_t tid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", tid, tid, name);
	return open(path, O_RDONLY | O_CLOEXEC);
}

int task_read_file(int32_t tid, const char *name, char text[TASK_TEXT_SIZE])
{
	int fd = open_file(tid, name);
	ssize_t size = fd < 0 ? -1 : read(fd, text, TASK_TEXT_SIZE - 1);
	int result = size < 0 ? -errno : (int)size;

	text[size < 0 ? 0 : size] = '\0';
	if (fd >= 0)
		close(fd);
	return result;
}

static const char *after(const char *text, const char *label)
{
	const char *at = strstr(text, label);

	return at ? at + strlen(label) : "";
}

uint64_t task_field(const char *text, const char *label, int base)
{
	return strtoull(after(text, label), NULL, base);
}

/* The number in this column of a line, or in its last. */
static uint64_t column(const char *line, int index)
{
	char *end = (char *)line;
	uint64_t value;

	do
		value = strtoull(end, &end, 10);
	while (index-- > 0 && *end == '\t');
	return value;
}

static bool read_stat(struct task *task)
{
	char text[TASK_TEXT_SIZE];
	const char *name, *at;

	task_read_file(task->tid, "stat", text);
	/* The name is in brackets, and may hold anything. */
	name = strchr(text, '(');
	at = strrchr(text, ')');
	if (!name || !at)
		return false;
	snprintf(task->name, sizeof(task->name), "%.*s", (int)(at - name - 1), name + 1);
	for (int field = 3; (at = strchr(at + 1, ' ')); field++) {
		if (field == FLAGS_FIELD)
			task->is_kernels = strtoul(at, NULL, 10) & FLAGS_OF_KERNEL_THREADS;
		if (field == CPU_FIELD)
			task->cpu = (int)strtol(at, NULL, 10);
	}
	return true;
}

static void parse_status(const char *text, struct task *task)
{
	task->state = *after(text, "\nState:\t");
	task->pid = (int32_t)task_field(text, "\nTgid:", 10);
	task->parent = (int32_t)task_field(text, "\nPPid:", 10);
	task->tracer = (int32_t)task_field(text, "\nTracerPid:", 10);
	task->own_tid = (int32_t)column(after(text, "\nNSpid:"), INT32_MAX);
	task->uid = (uint32_t)column(after(text, "\nUid:"), 1);
	task->blocked = task_field(text, "\nSigBlk:", 16);
	task->caught = task_field(text, "\nSigCgt:", 16);
	task->seccomp_mode = (int)task_field(text, "\nSeccomp:", 10);
	task->sleeps = task_field(text, "\nvoluntary_ctxt_switches:", 10);
	task->has_shadow_stack = strstr(text, "\nx86_Thread_features:\tshstk");
}

bool task_read(int32_t tid, struct task *task)
{
	int fd = open_file(tid, "status");
	struct buffer text = { 0 };
	bool is_read = fd >= 0 && read_all(fd, &text, MAX_STATUS_SIZE) == 0 && text.size;

	*task = (struct task){ .tid = tid };
	buffer_add_byte(&text, '\0');
	if (is_read)
		parse_status(text.data, task);
	if (fd >= 0)
		close(fd);
	free(text.data);
	return is_read && read_stat(task);
}

struct task *tasks_read(int32_t pid, size_t *count)
{
	char *path = xformat("/proc/%d/task", pid);
	struct listing listing = listing_open(AT_FDCWD, path);
	struct task *tasks = xcalloc((size_t)listing.count + 1, sizeof(*tasks));

	*count = 0;
	for (int i = 0; i < listing.count; i++) {
		struct task *task = &tasks[*count];

		if (task_read((int32_t)strtol(listing_name(&listing, i), NULL, 10), task) &&
		    task->pid == pid && !strchr("ZX", task->state))
			++*count;
		if (*count > 1 && tasks[*count - 1].tid == pid) {
			struct task first = tasks[0];

			tasks[0] = tasks[*count - 1];
			tasks[*count - 1] = first;
		}
	}
	listing_close(&listing);
	free(path);
	return tasks;
}

bool task_read_call(int32_t tid, struct system_call *call)
{
	char text[TASK_TEXT_SIZE];
	char *at;

	task_read_file(tid, "syscall", text);
	call->number = strtoll(text, &at, 10);
	if (at == text || call->number < 0)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(call->arguments); i++)
		call->arguments[i] = strtoull(at, &at, 16);
	call->sp = strtoull(at, &at, 16);
	call->pc = strtoull(at, &at, 16);
	return true;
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
	value = after(after(text, "\nse.exec_start    "), ":");
	ms = strtoull(value, &point, 10);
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
