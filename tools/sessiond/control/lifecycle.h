/* A session's way from creation to its end. All of it runs as a job of the collector. */
#ifndef LTTCTF_SESSIOND_CONTROL_LIFECYCLE_H
#define LTTCTF_SESSIOND_CONTROL_LIFECYCLE_H

#include "tools/sessiond/control/daemon.h"

/*
 * Finds it a place. `watcher` is the socket that a watch session goes to. Takes over the session
 * unless it returns a message, for the caller to free.
 */
char *lifecycle_add(struct daemon *daemon, struct session *session, int watcher);

/* Applies rule and tracking settings: all of them, or none if it returns a message. */
char *lifecycle_change(struct daemon *daemon, struct session *session,
		       const struct pairs *settings);

/* `length_ns` is 0 for no limit. */
void lifecycle_start(struct daemon *daemon, struct session *session, uint64_t length_ns);

/* These two are to be called again until they return true: all is stored, or all is over. */
bool lifecycle_stop(struct daemon *daemon, struct session *session);
bool lifecycle_finish(struct daemon *daemon, struct session *session);

/* Whether the reader of its link has taken nothing for so long that we wait no more. */
bool lifecycle_pipe_timed_out(struct session *session);

/* Drops whatever still waits for that reader, and counts it as lost. */
void lifecycle_abort_pipe(struct session *session);

/* After it has wound down. */
void lifecycle_remove(struct daemon *daemon, struct session *session);

void lifecycle_publish(struct daemon *daemon);

#endif
