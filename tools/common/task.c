#include "tools/common/task.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/common/io.h"

/* See proc_pid_stat(5). */
enum {
	STATE = 3,
	PARENT = 4,
	FLAGS = 9,
	USER_TICKS = 14,
	SYSTEM_TICKS = 15,
	THREADS = 20,
	START_TICKS = 22,
	START_CODE = 26,
	START_STACK = 28,
	CPU = 39,
	EXIT_STATUS = 52
};

/* PF_EXITING; and PF_KTHREAD with PF_IO_WORKER, in the kernel's sched.h. */
#define FLAG_EXITING 4
#define FLAGS_OF_KERNEL_THREADS 0x200010

#define LARGEST_FILE (16 << 20)
#define PATH_SIZE 96
#define LAST_COLUMN INT32_MAX

static int open_path(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int task_open(int32_t tid, const char *name)
{
	char path[PATH_SIZE];

	/* Some files in /proc/TID itself add up the whole process. */
	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", tid, tid, name);
	return open_path(path);
}

/* `fd` may be a negative errno value. */
static int read_and_close(int fd, char text[TASK_TEXT_SIZE])
{
	ssize_t size = fd < 0 ? -1 : read(fd, text, TASK_TEXT_SIZE - 1);
	int result = fd < 0 ? fd : size < 0 ? -errno : (int)size;

	text[size < 0 ? 0 : size] = '\0';
	if (fd >= 0)
		close(fd);
	return result;
}

int task_read_file(int32_t tid, const char *name, char text[TASK_TEXT_SIZE])
{
	return read_and_close(task_open(tid, name), text);
}

struct buffer task_read_whole(int32_t tid, const char *name)
{
	int fd = task_open(tid, name);
	struct buffer text = { 0 };

	if (fd >= 0) {
		read_all(fd, &text, LARGEST_FILE);
		close(fd);
	}
	*buffer_reserve(&text, 1) = '\0';
	return text;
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
static uint32_t column(const char *line, int index)
{
	char *end = (char *)line;
	uint32_t value;

	do
		value = (uint32_t)strtoul(end, &end, 10);
	while (index-- > 0 && *end == '\t');
	return value;
}

static bool add_stat(int fd, struct task *task)
{
	uint64_t fields[EXIT_STATUS + 1] = { 0 };
	char text[TASK_TEXT_SIZE];
	int size = read_and_close(fd, text);
	/* The name is in brackets, and may hold anything. */
	const char *name = strchr(text, '(');
	const char *at = strrchr(text, ')');

	if (!name || !at || at < name || !at[1]) {
		errno = size < 0 ? -size : ESRCH;
		return false;
	}
	snprintf(task->name, sizeof(task->name), "%.*s", (int)(at - name - 1), name + 1);
	task->state = at[2];
	for (int field = STATE; field <= EXIT_STATUS && (at = strchr(at + 1, ' ')); field++)
		fields[field] = strtoull(at, NULL, 10);
	task->parent = (int32_t)fields[PARENT];
	task->thread_count = (unsigned int)fields[THREADS];
	task->is_kernels = fields[FLAGS] & FLAGS_OF_KERNEL_THREADS;
	task->is_exiting = fields[FLAGS] & FLAG_EXITING;
	task->cpu = (int)fields[CPU];
	task->exit_status = (int)fields[EXIT_STATUS];
	task->used_ticks = fields[USER_TICKS] + fields[SYSTEM_TICKS];
	task->start_ticks = fields[START_TICKS];
	/* An exec sets the code's address last. It reads as 1 if we may not look. */
	task->is_in_exec = !fields[START_CODE] && !task->is_exiting;
	if (fields[START_CODE] > 1)
		task->image_mark = task_image_mark(fields[START_CODE], fields[START_STACK]);
	return true;
}

bool task_read_stat(int32_t tid, struct task *task)
{
	*task = (struct task){ .tid = tid };
	return add_stat(task_open(tid, "stat"), task);
}

bool task_read_process_stat(int32_t pid, struct task *task)
{
	char path[PATH_SIZE];

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	*task = (struct task){ .tid = pid };
	return add_stat(open_path(path), task);
}

/* The list of groups may be of any length. The kernel escapes a newline in the thread's name. */
bool task_read_status(int32_t tid, struct task *task)
{
	char *text = task_read_whole(tid, "status").data;

	*task = (struct task){
		.tid = tid,
		.parent = (int32_t)task_field(text, "\nPPid:", 10),
		.state = *after(text, "\nState:\t"),
		.thread_count = (unsigned int)task_field(text, "\nThreads:", 10),
		.pid = (int32_t)task_field(text, "\nTgid:", 10),
		.own_tid = (int32_t)column(after(text, "\nNSpid:"), LAST_COLUMN) ?: tid,
		.tracer = (int32_t)task_field(text, "\nTracerPid:", 10),
		.real_uid = column(after(text, "\nUid:"), 0),
		.uid = column(after(text, "\nUid:"), 1),
		.file_uid = column(after(text, "\nUid:"), 3),
		.gid = column(after(text, "\nGid:"), 1),
		.seccomp_mode = (int)task_field(text, "\nSeccomp:", 10),
		.has_shadow_stack = strstr(text, "\nx86_Thread_features:\tshstk"),
		.blocked = task_field(text, "\nSigBlk:", 16),
		.caught = task_field(text, "\nSigCgt:", 16),
		.sleeps = task_field(text, "\nvoluntary_ctxt_switches:", 10),
	};
	free(text);
	return task->state;
}

bool task_read(int32_t tid, struct task *task)
{
	return task_read_status(tid, task) && add_stat(task_open(tid, "stat"), task);
}

uint64_t task_ticks_to_ns(uint64_t ticks)
{
	return ticks * (LTTCTF_NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

uint64_t task_age_ns(const struct task *task)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * LTTCTF_NS_PER_SECOND + now.tv_nsec -
	       task_ticks_to_ns(task->start_ticks);
}

int task_read_syscall(int32_t tid, struct system_call *call)
{
	char text[TASK_TEXT_SIZE];
	int size = task_read_file(tid, "syscall", text);
	char *at;

	*call = (struct system_call){ .number = strtoll(text, &at, 10) };
	if (at == text)
		return size < 0 ? size : -EAGAIN;
	for (size_t i = 0; call->number >= 0 && i < ARRAY_SIZE(call->arguments); i++)
		call->arguments[i] = strtoull(at, &at, 16);
	call->sp = strtoull(at, &at, 16);
	call->pc = strtoull(at, &at, 16);
	return 0;
}

static void add_id(struct id_list *list, long id)
{
	list->items = xgrow(list->items, &list->capacity, list->count + 1, sizeof(int32_t));
	list->items[list->count++] = (int32_t)id;
}

void task_list_threads(int32_t pid, struct id_list *list)
{
	const struct dirent *entry;
	char path[PATH_SIZE];
	DIR *directory;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	directory = opendir(path);
	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		if (entry->d_name[0] != '.')
			add_id(list, strtol(entry->d_name, NULL, 10));
	}
	closedir(directory);
}

void task_list_children(int32_t tid, struct id_list *list)
{
	char *text = task_read_whole(tid, "children").data;
	long child;

	for (char *at = text; (child = strtol(at, &at, 10)) > 0;)
		add_id(list, child);
	free(text);
}

uint32_t task_pid_namespace(int32_t tid)
{
	char path[PATH_SIZE];
	struct stat status;

	snprintf(path, sizeof(path), "/proc/%d/ns/pid", tid);
	return stat(path, &status) == 0 ? (uint32_t)status.st_ino : 0;
}
