/* Gives a running process a runtime directory through which this daemon reaches it. */
#ifndef LTTCTF_SESSIOND_CONTROL_ADMIT_H
#define LTTCTF_SESSIOND_CONTROL_ADMIT_H

#include "tools/sessiond/control/daemon.h"

/*
 * Answers the request "admit", which has a `pid`, and may name a `session` and a table of `calls`.
 * The reply has the `rundir` as the process sees it, and `is-shared` if that is the user's own.
 */
char *admit_process(struct daemon *daemon, const struct pairs *request, struct pairs *reply);

#endif
