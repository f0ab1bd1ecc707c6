#include "tools/common/process-title.h"

#include <stdio.h>
#include <string.h>

#include "tools/common/procfs.h"
#include "tools/common/task.h"

/* The kernel cuts a program's name to this length. */
#define LONGEST_NAME 15

static void trim_end(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(" \n", text[length - 1]))
		text[--length] = '\0';
}

/* A title is one argument with spaces in it, but so is the path of some programs. */
static bool is_title(const char *argument, const char *name)
{
	const char *space = strchr(argument, ' ');

	return space && ((space > argument && space[-1] == ':') ||
			 strncmp(basename(argument), name, LONGEST_NAME) != 0);
}

bool process_title(int32_t pid, char title[PROCESS_TITLE_SIZE])
{
	char argument[TASK_TEXT_SIZE];
	const char *start;
	size_t length;

	task_read_file(pid, "comm", argument);
	snprintf(title, PROCESS_TITLE_SIZE, "%.*s", PROCESS_TITLE_SIZE - 1, argument);
	task_read_file(procfs_living_thread(pid), "cmdline", argument);
	trim_end(title);
	trim_end(argument);
	if (!is_title(argument, title))
		return false;
	start = memrchr(argument, '/', strcspn(argument, " "));
	start = start ? start + 1 : argument;
	length = strnlen(start, PROCESS_TITLE_SIZE - 1);
	/* A cut must not split a character of UTF-8. */
	while (length && (start[length] & 0xc0) == 0x80)
		length--;
	*(char *)mempcpy(title, start, length) = '\0';
	return true;
}
