/* A shell command that the user gave: --pipe or --on-rotate. */
#ifndef LTTCTF_SESSIOND_SESSION_SHELL_COMMAND_H
#define LTTCTF_SESSIOND_SESSION_SHELL_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

#define CHUNK_VARIABLE "LTTCTF_CHUNK"

/* Starts as { 0 }. */
struct shell_command {
	pid_t pid; /* 0 unless it is running */
	int stderr_fd; /* a file that collects its standard error */
};

/*
 * `input` may be -1 and `directory` NULL. Unless `chunk` is NULL, the command gets it as $1 and in
 * the environment, and as its last argument if it mentions neither. Returns 0 or an errno value.
 */
int shell_command_start(struct shell_command *command, const char *text, const char *directory,
			int input, const char *chunk);

/* Returns whether it has just ended. If it failed, `failure` gets a message to free. */
bool shell_command_reap(struct shell_command *command, char **failure);

void shell_command_kill(const struct shell_command *command);

/* Forgets the command, and lets it run on. */
void shell_command_detach(struct shell_command *command);

#endif
