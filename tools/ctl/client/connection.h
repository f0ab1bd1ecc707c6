/* Reaches a daemon, or starts one, and talks to it. A failure has been explained to the user. */
#ifndef LTTCTF_CTL_CLIENT_CONNECTION_H
#define LTTCTF_CTL_CLIENT_CONNECTION_H

#include <sys/types.h>

#include "tools/common/pairs.h"
#include "tools/ctl/client/wait.h"

enum daemon_need {
	DAEMON_IF_RUNNING,
	DAEMON_IF_SESSIONS, /* start one only if a killed one has left sessions */
	DAEMON_ALWAYS,
	DAEMON_ON_DEMAND, /* one that we start ends when it has no session and no client */
	DAEMON_PRIVATE, /* a child of ours, for a runtime directory that nobody else uses */
};

struct connection {
	enum daemon_need need;
	int socket;
	bool found_no_daemon; /* nor any session; the caller says so if it matters */
	struct wait wait;
	bool gave_up_waiting; /* and has said so */
	bool hides_notices; /* but not refusals */
	const char *rundir; /* NULL for the user's */
	/* The rest is for a recording, whose session ends when the connection does. */
	pid_t pid;
	char **environment;
	char *known_notice; /* the user has been told this already; it is freed with the rest */
	char *session; /* its name, once it exists; it is freed too */
	uint64_t session_id;
	unsigned int restarts;
};

#define CONNECTION(its_need) ((struct connection){ .need = (its_need), .socket = -1 })

/* `session` may be NULL for the current one. */
struct pairs request_for(const char *verb, const char *session);

/* Call it last, since all that follows in the request counts as a setting. */
void request_add_settings(struct pairs *request, const struct pairs *settings);

/*
 * Sends the request and frees it. Repeats it while the daemon asks for that, and with a new daemon
 * if the first dies. Prints the reply's notices. Returns false if there is no result. A result may
 * still hold an `error`.
 */
bool connection_ask(struct connection *connection, struct pairs request, struct pairs *reply);

/* Waits for what the daemon streams. Returns false if it gives up on a daemon that hangs. */
bool connection_await_input(struct connection *connection);

/* Replaces a recording's daemon that has died. If that fails, the socket is left at -1. */
void connection_restart_daemon(struct connection *connection);

/* It waits for the daemon to exit if that is private, or if `awaits_end` is set. */
void connection_close(struct connection *connection, bool awaits_end);

/* Sends one request to the user's daemon, and gives `show` the reply. Returns the exit status. */
int ask_daemon(enum daemon_need need, struct pairs request,
	       void (*show)(const struct pairs *reply));

/* The same, to add settings to a session, which may be NULL for the current one. */
int ask_for_change(const char *session, const struct pairs *settings,
		   void (*show)(const struct pairs *reply));

/* Says the reply's errors. Returns the exit status. */
int reply_status(const struct pairs *reply);

#endif
