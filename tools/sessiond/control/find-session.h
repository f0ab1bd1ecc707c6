/* Finds the session that a request names. */
#ifndef LTTCTF_SESSIOND_CONTROL_FIND_SESSION_H
#define LTTCTF_SESSIOND_CONTROL_FIND_SESSION_H

#include "tools/sessiond/control/daemon.h"

/* A NULL name means the current session. Returns NULL, or a message for the caller to free. */
char *find_session(const struct daemon *daemon, const char *name, struct session **found);

#endif
