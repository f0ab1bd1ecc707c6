#include "tools/sessiond/control/server.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tools/protocol/protocol.h"
#include "tools/sessiond/control/clients.h"
#include "tools/sessiond/control/destroy.h"
#include "tools/sessiond/control/discovery.h"
#include "tools/sessiond/control/lifecycle.h"
#include "tools/sessiond/control/resume.h"
#include "tools/sessiond/control/retention.h"

#define RETRY_MS 20
#define HOLD_RETRY_NS LTTCTF_NS_PER_SECOND
/* After a signal, the daemon waits this long for shell commands. */
#define SHUTDOWN_TIMEOUT_NS (60 * LTTCTF_NS_PER_SECOND)

enum { LISTENER, SIGNALS, PART_FINISHED, DIRECTORY, CLOCK_STEPS, FIRST_CLIENT };

struct server {
	struct daemon *daemon;
	struct clients clients;
	struct pollfd sources[FIRST_CLIENT + MAX_CLIENTS];
	bool must_exit;
};

int server_block_signals(bool is_private)
{
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	signal(SIGCHLD, SIG_DFL);
	/* A private daemon ends with its client, so a signal to the whole job cuts no trace. */
	signal(SIGTERM, is_private ? SIG_IGN : SIG_DFL);
	signal(SIGINT, is_private ? SIG_IGN : SIG_DFL);
	if (!is_private) {
		sigaddset(&blocked, SIGTERM);
		sigaddset(&blocked, SIGINT);
	}
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	return signalfd(-1, &blocked, SFD_CLOEXEC | SFD_NONBLOCK);
}

int server_listen(const struct daemon *daemon)
{
	int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un address;

	if (listener < 0)
		return -1;
	unlinkat(daemon->rundir, SOCKET_NAME, 0);
	if (!socket_address(&address, daemon->rundir, daemon->rundir_path))
		errno = ENAMETOOLONG;
	else if (bind(listener, (struct sockaddr *)&address, sizeof(address)) == 0 &&
		 listen(listener, SOMAXCONN) == 0)
		return listener;
	close(listener);
	return -1;
}

static void run_deadlines(void *context)
{
	struct daemon *daemon = context;

	FOR_EACH_SESSION(session, &daemon->collector->sessions) {
		uint64_t stop_at_ns = session->state->stop_at_ns;

		if (stop_at_ns && stop_at_ns <= lttctf_monotonic_ns())
			lifecycle_stop(daemon, session);
	}
	destroy_unattended_sessions(daemon, false);
	resume_held_sessions(daemon);
	daemon->hold_retry_ns = lttctf_monotonic_ns() + HOLD_RETRY_NS;
}

/* Returns -1 if there is none. These fields change only in jobs, while this thread waits. */
static int ms_to_next_deadline(const struct daemon *daemon)
{
	uint64_t now = lttctf_monotonic_ns();
	uint64_t soonest = UINT64_MAX;

	FOR_EACH_SESSION(session, &daemon->collector->sessions) {
		uint64_t at = session->should_end ? now : session->state->stop_at_ns;

		if (at && at < soonest)
			soonest = at;
		if (session->hold_cause && daemon->hold_retry_ns < soonest)
			soonest = daemon->hold_retry_ns;
	}
	if (soonest == UINT64_MAX)
		return -1;
	soonest = soonest > now ? (soonest - now) / LTTCTF_NS_PER_MS + 1 : 0;
	return soonest < INT_MAX ? (int)soonest : INT_MAX;
}

/* Returns the timeout for the next poll(). */
static int poll_sessions(struct daemon *daemon)
{
	int polling_ms =
		daemon->is_discovering ? discovery_timeout_ms(&daemon->collector->processes) : -1;
	int timeout_ms;

	if (ms_to_next_deadline(daemon) == 0)
		collector_run(daemon->collector, run_deadlines, daemon);
	FOR_EACH_SESSION(session, &daemon->collector->sessions) {
		if (!session->hold_cause)
			retention_poll(daemon->collector, session);
	}
	timeout_ms = ms_to_next_deadline(daemon);
	if (timeout_ms == 0)
		timeout_ms = RETRY_MS;
	return (unsigned int)polling_ms < (unsigned int)timeout_ms ? polling_ms : timeout_ms;
}

static void handle_events(struct server *server)
{
	struct daemon *daemon = server->daemon;
	const struct pollfd *sources = server->sources;
	struct signalfd_siginfo signal_info;
	eventfd_t count;

	if (sources[SIGNALS].revents &&
	    read(sources[SIGNALS].fd, &signal_info, sizeof(signal_info)) > 0)
		server->must_exit |= signal_info.ssi_signo != SIGCHLD;
	if (sources[PART_FINISHED].revents)
		eventfd_read(sources[PART_FINISHED].fd, &count);
	if (sources[CLOCK_STEPS].revents) {
		eventfd_read(sources[CLOCK_STEPS].fd, &count);
		collector_wake(daemon->collector);
	}
	if (sources[DIRECTORY].revents || (daemon->is_discovering && sources[DIRECTORY].fd < 0)) {
		if (discovery_update(&daemon->collector->processes))
			collector_wake(daemon->collector);
		server->must_exit |= !daemon->is_private && daemon_is_unreachable(daemon);
	}
}

static void serve_once(struct server *server, int timeout_ms)
{
	struct pollfd *sources = server->sources;
	int client;

	sources[DIRECTORY].fd = server->daemon->collector->processes.inotify;
	clients_fill_poll(&server->clients, sources + FIRST_CLIENT);
	if (poll(sources, FIRST_CLIENT + server->clients.count, timeout_ms) < 0)
		return;
	handle_events(server);
	/* Reap shell commands first, so that a request sees that they have ended. */
	if (sources[SIGNALS].revents)
		poll_sessions(server->daemon);
	clients_serve(&server->clients, server->daemon, sources + FIRST_CLIENT);
	if (!sources[LISTENER].revents)
		return;
	client = accept4(sources[LISTENER].fd, NULL, NULL, SOCK_CLOEXEC);
	if (client >= 0)
		clients_add(&server->clients, client, server->daemon->is_private);
	else
		usleep(RETRY_MS * 1000);
}

static void end_all(void *context)
{
	struct daemon *daemon = context;
	struct pairs unused_reply = { 0 };

	daemon->is_ending = destroy_all_sessions(daemon, &unused_reply);
	pairs_free(&unused_reply);
}

static void abandon_all(void *context)
{
	struct daemon *daemon = context;

	FOR_EACH_SESSION(session, &daemon->collector->sessions) {
		lifecycle_abort_pipe(session);
		shell_command_detach(&session->pipe_command);
		shell_command_detach(&session->rotate_command);
		session->options.on_rotate = NULL;
		session->options.keep_size = 0;
	}
	end_all(daemon);
}

/* Nobody waits for a private daemon whose client has left, so it lets slow commands finish. */
static void end_remaining_sessions(struct daemon *daemon)
{
	uint64_t deadline =
		daemon->is_private ? UINT64_MAX : lttctf_monotonic_ns() + SHUTDOWN_TIMEOUT_NS;

	while (!daemon->is_ending) {
		collector_run(daemon->collector,
			      lttctf_monotonic_ns() < deadline ? end_all : abandon_all, daemon);
		poll_sessions(daemon);
		if (daemon->is_ending)
			break;
		/* Whoever reads the client's standard error must not have to wait for us. */
		if (daemon->is_private)
			dup2(STDOUT_FILENO, STDERR_FILENO);
		usleep(RETRY_MS * 1000);
	}
}

static bool is_needed(const struct server *server)
{
	const struct daemon *daemon = server->daemon;

	if (daemon->is_on_demand && session_table_count(&daemon->collector->sessions))
		return true;
	return server->clients.count || (!daemon->is_private && !daemon->is_on_demand);
}

void server_run(struct daemon *daemon, int listener, int first_client, int signals)
{
	struct server *server = xcalloc(1, sizeof(*server));

	server->daemon = daemon;
	server->sources[LISTENER] = (struct pollfd){ listener, .events = POLLIN };
	server->sources[SIGNALS] = (struct pollfd){ signals, .events = POLLIN };
	server->sources[PART_FINISHED] =
		(struct pollfd){ daemon->collector->part_finished_fd, .events = POLLIN };
	server->sources[DIRECTORY].events = POLLIN;
	server->sources[CLOCK_STEPS] = (struct pollfd){ clock_steps_watch(), .events = POLLIN };
	if (first_client >= 0)
		clients_add(&server->clients, first_client, false);
	while (!daemon->is_ending && !server->must_exit && is_needed(server))
		serve_once(server, poll_sessions(daemon));
	if (listener >= 0 && !daemon_is_unreachable(daemon))
		unlinkat(daemon->rundir, SOCKET_NAME, 0);
	end_remaining_sessions(daemon);
	/* Close before the clients learn that we are gone, since they may start a new daemon. */
	daemon_close(daemon);
	clients_close(&server->clients);
	fd_close(&server->sources[CLOCK_STEPS].fd);
	free(server);
}
