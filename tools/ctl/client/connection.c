#include "tools/ctl/client/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/common/message.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/client/daemon-spawn.h"
#include "tools/ctl/client/environment.h"
#include "tools/protocol/final-reply.h"
#include "tools/protocol/protocol.h"
#include "tools/protocol/user-rundir.h"

#define PAUSE_US 2000
#define QUIET_WAIT_NS (2 * LTTCTF_NS_PER_SECOND)
#define PATIENCE_NS (70 * LTTCTF_NS_PER_SECOND)
#define MOST_TRIES 4
#define MOST_REVIVALS 100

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

/* Returns -1 if nobody listens there, or somebody who is not this user. */
static int connect_in(int rundir)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct sockaddr_un address;

	if (fd < 0 || (socket_address(&address, rundir, user_rundir_path()) &&
		       connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0 &&
		       peer_is_own_user(fd)))
		return fd;
	close(fd);
	return -1;
}

/* The lock tells whether there is a daemon. One that has it but no socket is starting or ending. */
static void reach_shared(struct connection *connection, int rundir)
{
	uint64_t deadline = lttctf_monotonic_ns() + PATIENCE_NS;

	while ((connection->socket = connect_in(rundir)) < 0 && rundir_has_daemon(rundir)) {
		if (lttctf_monotonic_ns() > deadline) {
			say("a daemon holds %s but does not answer; end lttctf-sessiond, and the next "
			    "command starts a new one",
			    user_rundir_path());
			return;
		}
		usleep(PAUSE_US);
	}
	if (connection->socket >= 0)
		return;
	connection->found_no_daemon =
		connection->need == DAEMON_IF_SESSIONS && !rundir_has_sessions(rundir);
	if (!connection->found_no_daemon)
		connection->socket = daemon_spawn_detached(user_rundir_path());
}

static bool reach(struct connection *connection)
{
	int rundir;

	if (connection->socket >= 0)
		return true;
	if (connection->need == DAEMON_PRIVATE) {
		/* Every daemon gets the first one's, from before the shim was added to ours. */
		if (!connection->environment)
			connection->environment = environment_copy();
		connection->socket = daemon_spawn_private(
			connection->rundir, connection->environment, &connection->pid);
	} else if ((rundir = user_rundir_open()) >= 0) {
		reach_shared(connection, rundir);
		close(rundir);
	}
	return connection->socket >= 0;
}

static void hang_up(struct connection *connection)
{
	if (connection->socket >= 0)
		close(connection->socket);
	if (connection->pid > 0 && !connection->gave_up_waiting)
		TEMP_FAILURE_RETRY(waitpid(connection->pid, NULL, 0));
	connection->socket = -1;
	connection->pid = 0;
}

static bool find_last_word(const struct connection *connection, const struct pairs *request,
			   struct pairs *reply)
{
	int rundir = open(connection->rundir ?: user_rundir_path(),
			  O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	bool is_found = rundir >= 0 && last_word_find(rundir, request, reply);

	if (rundir >= 0)
		close(rundir);
	return is_found;
}

static bool exchange_once(struct connection *connection, const struct pairs *request,
			  struct pairs *reply)
{
	bool has_reply;

	pairs_free(reply);
	has_reply = message_send(connection->socket, request) &&
		    message_receive(connection->socket, reply);
	if (has_reply ? pairs_find(reply, "redundant") != NULL :
			!find_last_word(connection, request, reply))
		return false;
	FOR_EACH_PAIR(pair, reply) {
		if (pair_is(pair, "notice") || pair_is(pair, "refusal"))
			say("%s", pair->value);
	}
	return true;
}

void connection_revive(struct connection *connection)
{
	struct pairs request = request_for("resume", NULL);
	struct pairs reply = { 0 };
	bool has_resumed = false;

	while (!has_resumed && connection->revivals++ < MOST_REVIVALS) {
		hang_up(connection);
		if (!reach(connection))
			break;
		has_resumed = exchange_once(connection, &request, &reply);
	}
	if (!has_resumed || pairs_find(&reply, "refusal")) {
		hang_up(connection);
		connection->revivals = MOST_REVIVALS;
	} else if (connection->revivals == 1) {
		say("the daemon ended too early; a new one has taken over");
	}
	pairs_free(&request);
	pairs_free(&reply);
}

/* In front, since all that follows `settings` is one. */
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
	for (int try = 0; try < MOST_TRIES; try++) {
		if (connection->has_session ? connection->socket < 0 : !reach(connection))
			return false;
		if (exchange_once(connection, request, reply))
			return !pairs_find(reply, "refusal");
		mark_as_repeated(request);
		if (connection->has_session)
			connection_revive(connection);
		else
			hang_up(connection);
	}
	say("the daemon ended before it answered, %d times; run lttctf-sessiond in a terminal to see why",
	    MOST_TRIES);
	return false;
}

/* Returns whether there was one. Only a command that runs a program keeps signals blocked. */
static bool take_interruption(void)
{
	static const struct timespec no_wait;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	return sigtimedwait(&signals, NULL, &no_wait) > 0;
}

bool connection_ask(struct connection *connection, struct pairs request, struct pairs *reply)
{
	uint64_t speak_at = lttctf_monotonic_ns() + QUIET_WAIT_NS;
	bool has_result;

	while ((has_result = exchange(connection, &request, reply)) && pairs_find(reply, "again")) {
		if (pairs_find(reply, "about") && !pairs_find(&request, "session"))
			pairs_add(&request, "session", pairs_find(reply, "about"));
		if (speak_at && lttctf_monotonic_ns() > speak_at) {
			/* One from before was meant for the program. */
			take_interruption();
			say("waiting for %s (Ctrl-C ends the wait)", pairs_find(reply, "again"));
			speak_at = 0;
		}
		connection->gave_up_waiting = !speak_at && take_interruption();
		if (connection->gave_up_waiting)
			break;
		usleep(speak_at ? PAUSE_US : 10 * PAUSE_US);
	}
	pairs_free(&request);
	return has_result && !connection->gave_up_waiting;
}

void connection_close(struct connection *connection, bool awaits_end)
{
	struct pairs unexpected = { 0 };

	if (awaits_end && connection->socket >= 0)
		message_receive(connection->socket, &unexpected);
	pairs_free(&unexpected);
	hang_up(connection);
	free(connection->environment);
}

int reply_status(const struct pairs *reply)
{
	FOR_EACH_PAIR(pair, reply) {
		if (pair_is(pair, "error"))
			say("%s", pair->value);
	}
	return pairs_find(reply, "error") ? EXIT_FAILURE : EXIT_SUCCESS;
}

int ask_daemon(enum need_for_daemon need, struct pairs request,
	       void (*show)(const struct pairs *reply))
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
