#include "tools/ctl/client/daemon-spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/ctl/client/locate.h"

/* The daemon gets a terminal session of its own, so that Ctrl-Z does not stop it. */
static int spawn(pid_t *pid, char **arguments, char **environment, int socket, bool is_silent)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int error;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	if (is_silent)
		posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	error = posix_spawn(pid, arguments[0], &actions, &attributes, arguments, environment);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

static int start(const char *rundir, char **environment, const char *option, pid_t *pid)
{
	char *arguments[] = { locate_daemon(), (char *)option, (char *)rundir, NULL };
	int ends[2] = { -1, -1 };
	int error;

	if (!arguments[0])
		return -1;
	error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? errno : 0;
	if (!error) {
		error = spawn(pid, arguments, environment, ends[1],
			      strcmp(option, "--private") != 0);
		close(ends[1]);
	}
	if (error)
		say("cannot start %s: %s; check ulimit -u and ulimit -n", arguments[0],
		    strerror(error));
	if (error && ends[0] >= 0)
		close(ends[0]);
	free(arguments[0]);
	return error ? -1 : ends[0];
}

int daemon_spawn_private(const char *rundir, char **environment, pid_t *pid)
{
	return start(rundir, environment, "--private", pid);
}

int daemon_spawn_detached(const char *rundir, bool is_on_demand)
{
	pid_t parent_of_daemon = 0;
	int socket = start(rundir, environ, is_on_demand ? "--on-demand" : "--detach",
			   &parent_of_daemon);

	if (socket >= 0)
		TEMP_FAILURE_RETRY(waitpid(parent_of_daemon, NULL, 0));
	return socket;
}
