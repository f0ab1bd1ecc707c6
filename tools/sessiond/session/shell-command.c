#include "tools/sessiond/session/shell-command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/common/alloc.h"

#define QUOTED_BYTES 300

static bool mentions_chunk(const char *text)
{
	static const char *const forms[] = { "$1", "${1", "$@", "$*", CHUNK_VARIABLE };

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		if (strstr(text, forms[i]))
			return true;
	}
	return false;
}

/* The path stays a parameter, so nothing in it is ever read as shell syntax. */
static char *make_script(const char *text, const char *chunk)
{
	if (!chunk)
		return xstrdup(text);
	return xformat("export " CHUNK_VARIABLE "=\"$1\"; %s%s", text,
		       mentions_chunk(text) ? "" : " \"$1\"");
}

static int spawn(struct shell_command *command, char **arguments, const char *directory, int input)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	int error;

	posix_spawn_file_actions_init(&actions);
	if (input >= 0)
		posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	else
		posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, command->stderr_fd, STDERR_FILENO);
	if (directory)
		posix_spawn_file_actions_addchdir_np(&actions, directory);
	posix_spawnattr_init(&attributes);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
						      POSIX_SPAWN_SETPGROUP);
	error = posix_spawn(&command->pid, "/bin/sh", &actions, &attributes, arguments, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

int shell_command_start(struct shell_command *command, const char *text, const char *directory,
			int input, const char *chunk)
{
	char *script = make_script(text, chunk);
	int error;

	command->stderr_fd = memfd_create("errors", MFD_CLOEXEC);
	error = command->stderr_fd < 0 ?
			errno :
			spawn(command, (char *[]){ "sh", "-c", script, "sh", (char *)chunk, NULL },
			      directory, input);
	free(script);
	if (error && command->stderr_fd >= 0)
		close(command->stderr_fd);
	if (error)
		command->pid = 0;
	return error;
}

static char *describe_failure(const struct shell_command *command, int status)
{
	off_t size = lseek(command->stderr_fd, 0, SEEK_END);
	char tail[QUOTED_BYTES + 1] = "";
	long length = pread(command->stderr_fd, tail, QUOTED_BYTES,
			    size > QUOTED_BYTES ? size - QUOTED_BYTES : 0);
	const char *last_line;

	while (length > 0 && tail[length - 1] == '\n')
		tail[--length] = '\0';
	last_line = strrchr(tail, '\n') ? strrchr(tail, '\n') + 1 : tail;
	if (WIFSIGNALED(status))
		return xformat("was ended by signal %d", WTERMSIG(status));
	return xformat("exited with status %d%s%s%s", WEXITSTATUS(status), *last_line ? " (" : "",
		       last_line, *last_line ? ")" : "");
}

bool shell_command_reap(struct shell_command *command, char **failure)
{
	int status;

	if (!command->pid || waitpid(command->pid, &status, WNOHANG) <= 0)
		return false;
	*failure = status ? describe_failure(command, status) : NULL;
	shell_command_detach(command);
	return true;
}

void shell_command_kill(const struct shell_command *command)
{
	if (command->pid)
		kill(-command->pid, SIGKILL);
}

void shell_command_detach(struct shell_command *command)
{
	if (command->pid)
		close(command->stderr_fd);
	command->pid = 0;
}
