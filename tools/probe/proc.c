#include "tools/probe/proc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "tools/common/io.h"

/* See proc(5), and PF_EXITING in the kernel's sched.h. */
enum {
	STATE = 3,
	PARENT = 4,
	FLAGS = 9,
	THREADS = 20,
	START_TIME = 22,
	START_CODE = 26,
	START_STACK = 28
};
#define FLAG_EXITING 4

/* As with the shim, later arguments are left out, which `argc` shows. */
#define LONGEST_COMMAND_LINE (96 << 10)
#define LARGEST_FILE (16 << 20)

struct path {
	char text[64];
};

static struct path path_of(int32_t pid, int32_t tid, const char *name)
{
	struct path path;

	if (tid)
		snprintf(path.text, sizeof(path.text), "/proc/%d/task/%d/%s", pid, tid, name);
	else
		snprintf(path.text, sizeof(path.text), "/proc/%d/%s", pid, name);
	return path;
}

/* The text has a terminator beyond its size. */
static struct buffer read_text(struct path path)
{
	int fd = open(path.text, O_RDONLY | O_CLOEXEC);
	struct buffer text = { 0 };

	if (fd >= 0) {
		read_all(fd, &text, LARGEST_FILE);
		close(fd);
	}
	*buffer_reserve(&text, 1) = '\0';
	return text;
}

bool proc_is_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

bool proc_read_stat(int32_t pid, int32_t tid, struct proc_stat *stat)
{
	int fd = open(path_of(pid, tid, "stat").text, O_RDONLY | O_CLOEXEC);
	uint64_t fields[START_STACK + 1] = { 0 };
	char text[1024] = "";
	const char *name;
	const char *at;

	*stat = (struct proc_stat){ 0 };
	/* A want of descriptors must not look like the thread's end. */
	if (fd < 0)
		return errno == EMFILE || errno == ENFILE || errno == ENOMEM;
	if (read(fd, text, sizeof(text) - 1) < 0)
		text[0] = '\0';
	close(fd);
	/* The second field is a name in brackets, which may hold anything. */
	name = strchr(text, '(');
	at = strrchr(text, ')');
	if (!name || !at || at < name || !at[1])
		return false;
	snprintf(stat->name, sizeof(stat->name), "%.*s", (int)(at - name - 1), name + 1);
	stat->is_runnable = at[2] == 'R';
	for (int field = STATE; field <= START_STACK && (at = strchr(at + 1, ' ')); field++)
		fields[field] = strtoull(at, NULL, 10);
	stat->is_exiting = fields[FLAGS] & FLAG_EXITING;
	stat->parent_pid = (int32_t)fields[PARENT];
	stat->thread_count = fields[THREADS];
	stat->start_ticks = fields[START_TIME];
	/* An exec sets the code's address last. It reads as 1 if we may not look. */
	stat->is_in_exec = !fields[START_CODE] && !stat->is_exiting;
	if (fields[START_CODE] > 1)
		stat->image_mark = fields[START_CODE] * 3 + fields[START_STACK];
	return true;
}

static void add_id(struct id_list *list, long id)
{
	list->items = xgrow(list->items, &list->capacity, list->count + 1, sizeof(int32_t));
	list->items[list->count++] = (int32_t)id;
}

void proc_list_threads(int32_t pid, struct id_list *list)
{
	DIR *directory = opendir(path_of(pid, 0, "task").text);
	const struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		if (entry->d_name[0] != '.')
			add_id(list, strtol(entry->d_name, NULL, 10));
	}
	closedir(directory);
}

void proc_list_children(int32_t pid, int32_t tid, struct id_list *list)
{
	struct buffer text = read_text(path_of(pid, tid, "children"));
	long child;

	for (char *at = text.data; (child = strtol(at, &at, 10)) > 0;)
		add_id(list, child);
	free(text.data);
}

char *proc_read_link(int32_t pid, const char *name)
{
	char target[PATH_MAX];
	long length = readlink(path_of(pid, 0, name).text, target, sizeof(target) - 1);

	return length > 0 ? must_have(strndup(target, length)) : NULL;
}

void proc_read_arguments(int32_t pid, struct command *command)
{
	struct buffer text = read_text(path_of(pid, 0, "cmdline"));
	size_t end = text.size;

	/* A server that writes its title there leaves zeros after it, or no terminator. */
	while (end && !text.data[end - 1])
		end--;
	if (!end) {
		free(text.data);
		return;
	}
	command->count = 0;
	text.size = 0;
	for (size_t at = 0; at < end; command->count++) {
		at += strlen(text.data + at) + 1;
		text.size = at <= LONGEST_COMMAND_LINE ? at : text.size;
	}
	free(command->arguments.data);
	command->arguments = text;
}

static void complete_from(char name[LTTCTF_NAME_SIZE], const char *path)
{
	const size_t cut_length = LTTCTF_THREAD_NAME_SIZE - 1;

	if (path && strlen(name) == cut_length && strncmp(basename(path), name, cut_length) == 0)
		snprintf(name, LTTCTF_NAME_SIZE, "%s", basename(path));
}

void proc_complete_name(int32_t pid, char name[LTTCTF_NAME_SIZE])
{
	struct buffer text;
	char *executable;

	if (strlen(name) != LTTCTF_THREAD_NAME_SIZE - 1)
		return;
	/* A script's name follows its interpreter's. */
	text = read_text(path_of(pid, 0, "cmdline"));
	for (size_t at = 0; at < text.size; at += strlen(text.data + at) + 1)
		complete_from(name, text.data + at);
	free(text.data);
	executable = proc_read_link(pid, "exe");
	complete_from(name, executable);
	free(executable);
}
