#include "tools/ctl/daemon-client.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/common/message.h"
#include "tools/common/protocol.h"

/* In a session of its own, so that Ctrl-Z does not stop it while descendants run on. */
static int spawn(pid_t *pid, const char *executable, const char *rundir, int socket)
{
	char *arguments[] = { (char *)executable, "--private", (char *)rundir, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int error;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	error = posix_spawn(pid, executable, &actions, &attributes, arguments, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

bool daemon_client_start(struct daemon_client *client, const char *executable, const char *rundir)
{
	int ends[2];
	int error;

	*client = (struct daemon_client){ .socket = -1 };
	error = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0 ? errno : 0;
	if (!error) {
		client->socket = ends[0];
		error = spawn(&client->pid, executable, rundir, ends[1]);
		close(ends[1]);
	}
	if (error) {
		client->pid = 0;
		say("cannot start %s: %s; check ulimit -u and ulimit -n", executable,
		    strerror(error));
		return false;
	}
	return daemon_client_request(client, "version", PACKAGE_VERSION);
}

static void take_total(struct session_totals *totals, const struct message *message)
{
	const struct {
		const char *name;
		uint64_t *total;
	} places[] = {
		{ "processes", &totals->processes },
		{ "events", &totals->events },
		{ "overwritten", &totals->overwritten },
		{ "lost", &totals->lost },
		{ "bytes", &totals->bytes },
	};

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		if (message_is(message, places[i].name)) {
			*places[i].total = strtoull(message->value, NULL, 10);
			totals->are_known = true;
		}
	}
}

bool daemon_client_request(struct daemon_client *client, const char *name, const char *value)
{
	static struct message answer;
	bool sent = message_send(client->socket, name, value);

	while (sent && message_receive(client->socket, &answer)) {
		if (message_is(&answer, "ok"))
			return true;
		if (message_is(&answer, "notice") || message_is(&answer, "error"))
			say("%s", answer.value);
		if (message_is(&answer, "error"))
			return false;
		take_total(&client->totals, &answer);
	}
	say("the daemon (pid %d) ended too early, and the events that it had not stored are lost; "
	    "record again",
	    client->pid);
	return false;
}

void daemon_client_stop(struct daemon_client *client)
{
	if (client->socket >= 0)
		close(client->socket);
	if (client->pid > 0)
		TEMP_FAILURE_RETRY(waitpid(client->pid, NULL, 0));
}
