/* Reaches a daemon, or starts one, and talks to it. A failure has been explained to the user. */
#ifndef LTTCTF_CTL_CLIENT_CONNECTION_H
#define LTTCTF_CTL_CLIENT_CONNECTION_H

#include <sys/types.h>

#include "tools/common/pairs.h"

enum daemon_need {
	DAEMON_IF_SESSIONS, /* start one only if a killed one has left sessions */
	DAEMON_ALWAYS,
	DAEMON_PRIVATE, /* a child of ours, for a runtime directory that nobody else uses */
};

struct connection {
	enum daemon_need need;
	int socket;
	bool found_no_daemon; /* and no session; that alone is not explained */
	bool gave_up_waiting;
	/* Of a private daemon. */
	const char *rundir;
	pid_t pid;
	char **environment;
	bool has_session;
	unsigned int restarts;
};

#define CONNECTION(its_need) ((struct connection){ .need = (its_need), .socket = -1 })

/* `session` may be NULL for the current one. */
struct pairs request_for(const char *verb, const char *session);

/* Appends settings, after which the request takes nothing more. */
void request_add_settings(struct pairs *request, const struct pairs *settings);

/*
 * Frees the request. Repeats it for as long as the daemon asks, and with a new daemon if that one
 * dies. Says the notices. Returns false if there is no result; one may still hold an `error`.
 */
bool connection_ask(struct connection *connection, struct pairs request, struct pairs *reply);

/* Replaces a private daemon that has died, and has the new one resume. */
void connection_restart_daemon(struct connection *connection);

/* With `awaits_end`, and always for a private daemon, it returns once that has finished. */
void connection_close(struct connection *connection, bool awaits_end);

/* One request to the user's daemon, whose reply goes to `show`. Returns the exit status. */
int ask_daemon(enum daemon_need need, struct pairs request,
	       void (*show)(const struct pairs *reply));

/* The same, to add settings to a session, which may be NULL for the current one. */
int ask_for_change(const char *session, const struct pairs *settings,
		   void (*show)(const struct pairs *reply));

/* Says the reply's errors. Returns the exit status. */
int reply_status(const struct pairs *reply);

#endif
