#include "tools/probe/proc.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

/* As with the shim, later arguments are left out, which `argc` shows. */
#define LONGEST_COMMAND_LINE (96 << 10)

bool proc_is_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

bool proc_read_stat(int32_t tid, struct task *stat)
{
	/* A want of descriptors must not look like the thread's end. */
	return task_read_stat(tid, stat) || errno == EMFILE || errno == ENFILE || errno == ENOMEM;
}

char *proc_read_link(int32_t pid, const char *name)
{
	char target[PATH_MAX];
	char path[64];
	long length;

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	length = readlink(path, target, sizeof(target) - 1);
	return length > 0 ? must_have(strndup(target, length)) : NULL;
}

void proc_read_arguments(int32_t pid, struct command *command)
{
	struct buffer text = task_read_whole(pid, "cmdline");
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
	text = task_read_whole(pid, "cmdline");
	for (size_t at = 0; at < text.size; at += strlen(text.data + at) + 1)
		complete_from(name, text.data + at);
	free(text.data);
	executable = proc_read_link(pid, "exe");
	complete_from(name, executable);
	free(executable);
}
