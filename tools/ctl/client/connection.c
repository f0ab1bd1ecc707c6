#include "tools/ctl/client/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "liblttctf/shared/rundir.h"
#include "tools/common/message.h"
#include "tools/ctl/cli/status.h"
#include "tools/ctl/client/daemon-spawn.h"
#include "tools/ctl/client/environment.h"
#include "tools/protocol/final-reply.h"
#include "tools/protocol/private-rundir.h"
#include "tools/protocol/protocol.h"
#include "tools/protocol/user-rundir.h"

#define SOCKET_TIMEOUT_US 100000
#define SILENCE_MS 2000
#define MAX_TRIES 4
#define MAX_RESTARTS 100

struct pairs request_for(const char *verb, const char *session)
{
	struct pairs request = { 0 };

	pairs_add(&request, "version", PACKAGE_VERSION);
	pairs_add(&request, "do", verb);
	pairs_add_number(&request, "asked-ns", lttctf_monotonic_ns());
	if (session)
		pairs_add(&request, "session", session);
	return request;
}

void request_add_settings(struct pairs *request, const struct pairs *settings)
{
	pairs_add(request, "settings", "");
	pairs_add_all(request, settings);
}

/* Returns 0 if that cannot be told. The peer of a socket pair is the process that made it. */
static pid_t daemon_pid(const struct connection *connection)
{
	struct ucred peer = { 0 };

	if (connection->pid)
		return connection->pid;
	getsockopt(connection->socket, SOL_SOCKET, SO_PEERCRED, &peer,
		   &(socklen_t){ sizeof(peer) });
	return peer.pid == getpid() ? 0 : peer.pid;
}

static bool keeps_waiting(void *context)
{
	struct connection *connection = context;

	connection->gave_up_waiting = !wait_for_daemon(&connection->wait, daemon_pid(connection));
	return !connection->gave_up_waiting;
}

static void set_timeouts(int socket)
{
	static const struct timeval timeout = { .tv_usec = SOCKET_TIMEOUT_US };

	setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
}

static const char *rundir_of(const struct connection *connection)
{
	return connection->rundir ?: user_rundir_path();
}

/* Returns -1 if nothing listens there, if its queue is full, or if it is another user's. */
static int connect_to_socket(int rundir, const char *path)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct sockaddr_un address;

	if (fd < 0)
		return -1;
	set_timeouts(fd);
	if (socket_address(&address, rundir, path) &&
	    connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0 && peer_is_own_user(fd))
		return fd;
	close(fd);
	return -1;
}

/* The lock tells whether there is a daemon. One that has it but no socket is starting or ending. */
static void connect_to_user_daemon(struct connection *connection, int rundir)
{
	const char *path = rundir_of(connection);
	bool is_on_demand = connection->need == DAEMON_ON_DEMAND;

	connection->wait = (struct wait){ 0 };
	if (rundir_is_borrowed(rundir)) {
		say("root is tracing a program that uses %s, which has no room for a second daemon; "
		    "try again when root has finished",
		    path);
		return;
	}
	while ((connection->socket = connect_to_socket(rundir, path)) < 0 &&
	       rundir_has_daemon(rundir)) {
		if (!keeps_waiting(connection))
			return;
		wait_pause(&connection->wait);
	}
	if (connection->socket >= 0)
		return;
	connection->found_no_daemon =
		connection->need == DAEMON_IF_RUNNING ||
		((connection->need == DAEMON_IF_SESSIONS || connection->session) &&
		 !rundir_has_sessions(rundir)) ||
		/* Only the recording that owns a directory may start its daemon. */
		(is_on_demand && private_rundir_is_in_use(path));
	if (!connection->found_no_daemon)
		connection->socket = daemon_spawn_detached(path, is_on_demand);
}

/* Another directory than the user's was found in use, and must not be made anew. */
static int open_rundir(const struct connection *connection)
{
	int rundir;

	if (strcmp(rundir_of(connection), user_rundir_path()) == 0)
		return user_rundir_open();
	rundir = access(connection->rundir, F_OK) < 0 ? -errno :
							lttctf_rundir_open(connection->rundir);
	if (rundir < 0 && !connection->session)
		say("cannot use the runtime directory %s: %s; try again, if it was in use by a "
		    "recording that has just ended",
		    connection->rundir, strerror(-rundir));
	return rundir;
}

static bool ensure_connected(struct connection *connection)
{
	int rundir;

	if (connection->socket >= 0)
		return true;
	if (connection->gave_up_waiting)
		return false;
	if (connection->need == DAEMON_PRIVATE) {
		/* A restarted daemon must not inherit the shim, which we add later. */
		if (!connection->environment)
			connection->environment = environment_copy();
		connection->socket = daemon_spawn_private(
			connection->rundir, connection->environment, &connection->pid);
	} else if ((rundir = open_rundir(connection)) >= 0) {
		connect_to_user_daemon(connection, rundir);
		close(rundir);
	}
	if (connection->socket >= 0)
		set_timeouts(connection->socket);
	return connection->socket >= 0;
}

static void disconnect(struct connection *connection)
{
	if (connection->socket >= 0)
		close(connection->socket);
	connection->wait = (struct wait){ 0 };
	while (connection->pid > 0 && !connection->gave_up_waiting &&
	       waitpid(connection->pid, NULL, WNOHANG) == 0 && keeps_waiting(connection))
		wait_pause(&connection->wait);
	connection->socket = -1;
	connection->pid = 0;
}

static bool find_final_reply(const struct connection *connection, const struct pairs *request,
			     struct pairs *reply)
{
	int rundir = open(rundir_of(connection), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	bool is_found = rundir >= 0 && final_reply_find(rundir, request, reply);

	if (rundir >= 0)
		close(rundir);
	return is_found;
}

static bool exchange_once(struct connection *connection, const struct pairs *request,
			  struct pairs *reply)
{
	bool has_reply;

	pairs_free(reply);
	connection->wait = (struct wait){ 0 };
	has_reply = message_send(connection->socket, request, keeps_waiting, connection) &&
		    message_receive(connection->socket, reply, keeps_waiting, connection);
	if (connection->gave_up_waiting)
		return false;
	if (has_reply ? pairs_find(reply, "redundant") != NULL :
			!find_final_reply(connection, request, reply))
		return false;
	FOR_EACH_PAIR(pair, reply) {
		if (pair_is(pair, "refusal") ||
		    (pair_is(pair, "notice") && !connection->hides_notices &&
		     strcmp(pair->value, connection->known_notice ?: "") != 0))
			say("%s", pair->value);
	}
	return true;
}

void connection_restart_daemon(struct connection *connection)
{
	struct pairs request = connection->need == DAEMON_PRIVATE ?
				       request_for("resume", NULL) :
				       request_for("claim", connection->session);
	struct pairs reply = { 0 };
	bool has_resumed = false;

	while (!has_resumed && connection->restarts++ < MAX_RESTARTS) {
		disconnect(connection);
		if (!ensure_connected(connection))
			break;
		has_resumed = exchange_once(connection, &request, &reply);
	}
	if (!has_resumed || pairs_find(&reply, "refusal")) {
		disconnect(connection);
		connection->restarts = MAX_RESTARTS;
	} else if (connection->restarts == 1) {
		say("the daemon ended too early; a new one has taken over");
	}
	pairs_free(&request);
	pairs_free(&reply);
}

/* The mark goes first, since all that follows `settings` counts as a setting. */
static void mark_as_repeated(struct pairs *request)
{
	struct pairs marked = { 0 };

	pairs_add(&marked, "is-repeated", "yes");
	pairs_remove(request, "is-repeated");
	pairs_add_all(&marked, request);
	pairs_free(request);
	*request = marked;
}

static bool exchange(struct connection *connection, struct pairs *request, struct pairs *reply)
{
	for (int try = 0; try < MAX_TRIES; try++) {
		if (connection->session ? connection->socket < 0 : !ensure_connected(connection))
			return false;
		if (exchange_once(connection, request, reply))
			return !pairs_find(reply, "refusal");
		if (connection->gave_up_waiting)
			return false;
		mark_as_repeated(request);
		if (connection->session)
			connection_restart_daemon(connection);
		else
			disconnect(connection);
	}
	say("the daemon ended before it answered, %d times; run lttctf-sessiond in a terminal to see why",
	    MAX_TRIES);
	return false;
}

/* A request to shut down waits for the commands of several sessions. */
static uint64_t progress_in(const struct pairs *reply)
{
	uint64_t sum = 0;

	FOR_EACH_PAIR(pair, reply) {
		if (pair_is(pair, "progress"))
			sum += strtoull(pair->value, NULL, 10);
	}
	return sum;
}

bool connection_ask(struct connection *connection, struct pairs request, struct pairs *reply)
{
	bool has_result = wait_limit_is_valid() && exchange(connection, &request, reply);
	struct wait wait = { 0 };

	while (has_result && pairs_find(reply, "again")) {
		if (pairs_find(reply, "about") && !pairs_find(&request, "session"))
			pairs_add(&request, "session", pairs_find(reply, "about"));
		wait_pause(&wait);
		connection->gave_up_waiting =
			!wait_for_command(&wait, pairs_find(reply, "again"), progress_in(reply));
		has_result = !connection->gave_up_waiting && exchange(connection, &request, reply);
	}
	pairs_free(&request);
	return has_result;
}

bool connection_await_input(struct connection *connection)
{
	struct pollfd source = { connection->socket, .events = POLLIN };

	/* Silence may also mean that there are no events, so see whether the daemon answers. */
	while (!connection->gave_up_waiting && poll(&source, 1, SILENCE_MS) <= 0) {
		struct connection probe = CONNECTION(DAEMON_IF_RUNNING);
		struct pairs reply = { 0 };

		connection_ask(&probe, request_for("list", NULL), &reply);
		connection->gave_up_waiting = probe.gave_up_waiting;
		connection_close(&probe, false);
		pairs_free(&reply);
	}
	return !connection->gave_up_waiting;
}

void connection_close(struct connection *connection, bool awaits_end)
{
	struct pairs unexpected = { 0 };

	if (awaits_end && connection->socket >= 0 && !connection->gave_up_waiting)
		message_receive(connection->socket, &unexpected, keeps_waiting, connection);
	pairs_free(&unexpected);
	disconnect(connection);
	free(connection->environment);
	free(connection->known_notice);
	free(connection->session);
}

int reply_status(const struct pairs *reply)
{
	FOR_EACH_PAIR(pair, reply) {
		if (pair_is(pair, "error"))
			say("%s", pair->value);
	}
	return pairs_find(reply, "error") ? EXIT_FAILURE : EXIT_SUCCESS;
}

int ask_daemon(enum daemon_need need, struct pairs request, void (*show)(const struct pairs *reply))
{
	struct connection connection = CONNECTION(need);
	struct pairs reply = { 0 };
	int status = EXIT_FAILURE;

	if (connection_ask(&connection, request, &reply)) {
		show(&reply);
		status = flush_output();
		status = reply_status(&reply) ?: status;
	} else if (connection.found_no_daemon) {
		say(NO_SESSION_MESSAGE);
	}
	connection_close(&connection, false);
	pairs_free(&reply);
	return status;
}

int ask_for_change(const char *session, const struct pairs *settings,
		   void (*show)(const struct pairs *reply))
{
	struct pairs request = request_for("change", session);

	request_add_settings(&request, settings);
	return ask_daemon(DAEMON_IF_SESSIONS, request, show);
}
