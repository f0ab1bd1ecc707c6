/* Takes over from a daemon that was killed. Both functions run as jobs of the collector. */
#ifndef LTTCTF_SESSIOND_CONTROL_RESUME_H
#define LTTCTF_SESSIOND_CONTROL_RESUME_H

#include "tools/sessiond/control/daemon.h"

/* Continues the sessions. Each process gets a new trace, which starts where its old one ends. */
void resume_sessions(struct daemon *daemon);

/*
 * Makes stopped sessions for all events in the buffer files, with or without saved state. A session
 * writes to `output` if it has no directory of its own, or if `redirects` is set.
 */
void resume_for_recovery(struct daemon *daemon, const char *output, bool redirects);

#endif
