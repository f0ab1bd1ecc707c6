/* A shell command that the user gave: --pipe or --on-rotate. */
#ifndef LTTCTF_SESSIOND_SESSION_SHELL_COMMAND_H
#define LTTCTF_SESSIOND_SESSION_SHELL_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

#define CHUNK_VARIABLE "LTTCTF_CHUNK"

/* Starts as { 0 }. */
struct command {
	pid_t pid; /* 0 unless it is running */
	int errors; /* a file with its standard error */
};

/*
 * `input` may be -1 and `directory` NULL. Unless `chunk` is NULL, the command gets it as $1 and in
 * the environment, and as its last argument if it mentions neither. Returns 0 or an errno value.
 */
int command_start(struct command *command, const char *text, const char *directory, int input,
		  const char *chunk);

/* Returns whether it has just ended. If it failed, `complaint` says how, for the caller to free. */
bool command_reap(struct command *command, char **complaint);

void command_kill(const struct command *command);

/* Lets it run on. */
void command_abandon(struct command *command);

#endif
