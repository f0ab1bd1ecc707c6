/* Takes over from a daemon that was killed. Both run as jobs of the collector. */
#ifndef LTTCTF_SESSIOND_CONTROL_RESUME_H
#define LTTCTF_SESSIOND_CONTROL_RESUME_H

#include "tools/sessiond/control/daemon.h"

/* The sessions go on. Each process gets a new trace directory, which starts where the old one ends.
 */
void resume_sessions(struct daemon *daemon);

/*
 * Makes stopped sessions of all that the buffer files hold, with or without a ledger. They write to
 * `output` if they have no directory of their own, or with `redirects`.
 */
void resume_for_recovery(struct daemon *daemon, const char *output, bool redirects);

#endif
