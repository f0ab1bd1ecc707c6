/* Adds, changes, starts, stops and removes sessions. All of it runs in jobs of the collector. */
#ifndef LTTCTF_SESSIOND_CONTROL_LIFECYCLE_H
#define LTTCTF_SESSIOND_CONTROL_LIFECYCLE_H

#include "tools/sessiond/control/daemon.h"

/*
 * Puts the session in the table. `watcher` is the socket of a watch session, or -1. On success it
 * takes ownership of the session and returns NULL. Otherwise it returns a message to free.
 */
char *lifecycle_add(struct daemon *daemon, struct session *session, int watcher);

/* Applies rule and tracking settings: all of them, or none if it returns a message. */
char *lifecycle_change(struct daemon *daemon, struct session *session,
		       const struct pairs *settings);

/* `length_ns` is 0 for no limit. */
void lifecycle_start(struct daemon *daemon, struct session *session, uint64_t length_ns);

/* Call these until they return true. The first stores all events; the second ends the session. */
bool lifecycle_stop(struct daemon *daemon, struct session *session);
bool lifecycle_finish(struct daemon *daemon, struct session *session);

/* When one of those has returned false, this tells the client what it must wait for. */
void lifecycle_ask_again(const struct session *session, struct pairs *reply);

/* Whether the reader of its pipe has read nothing for so long that we stop waiting. */
bool lifecycle_pipe_timed_out(struct session *session);

/* Drops what is queued for that reader, counts it as lost, and kills the --pipe command. */
void lifecycle_abort_pipe(struct session *session);

/* Frees the session. lifecycle_finish() must have returned true. */
void lifecycle_remove(struct daemon *daemon, struct session *session);

void lifecycle_publish(struct daemon *daemon);

#endif
