/* Takes over from a daemon that was killed. These functions run as jobs of the collector. */
#ifndef LTTCTF_SESSIOND_CONTROL_RESUME_H
#define LTTCTF_SESSIOND_CONTROL_RESUME_H

#include "tools/sessiond/control/daemon.h"

/*
 * Continues the sessions. Each process gets a new trace, which starts where its old one ends. A
 * session that lacks its key or its output is put on hold, as if it still had no daemon.
 */
void resume_sessions(struct daemon *daemon);

/* Tries again for those on hold. */
void resume_held_sessions(struct daemon *daemon);

/* Returns the cause and the ways out, for the caller to free. */
char *resume_describe_hold(const struct daemon *daemon, const struct session *session);

/*
 * Makes stopped sessions for all events in the buffer files, with or without saved state. A session
 * writes to `output` if it has no directory of its own, or if `redirects` is set.
 */
void resume_for_recovery(struct daemon *daemon, const char *output, bool redirects);

#endif
