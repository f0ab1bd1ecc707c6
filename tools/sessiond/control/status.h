/* Describes a session in a reply. These run as jobs of the collector. */
#ifndef LTTCTF_SESSIOND_CONTROL_STATUS_H
#define LTTCTF_SESSIOND_CONTROL_STATUS_H

#include "tools/sessiond/control/daemon.h"

/* Starts a section `session` with its phase, its totals and its settings. */
void status_add_session(const struct daemon *daemon, const struct session *session,
			struct pairs *reply);

/* What the user should know: losses, names that matched nothing, commands that failed. */
void status_add_notices(struct collector *collector, struct session *session, struct pairs *reply);

/* One `process` each: pid, has ended, events, lost, rate, buffers, percent used, and the name. */
void status_add_processes(struct collector *collector, struct session *session,
			  struct pairs *reply);

#endif
