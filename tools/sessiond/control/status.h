/* Describes a session in a reply. These functions run in jobs of the collector. */
#ifndef LTTCTF_SESSIOND_CONTROL_STATUS_H
#define LTTCTF_SESSIOND_CONTROL_STATUS_H

#include "tools/sessiond/control/daemon.h"

/* Starts a section `session` with its phase, its totals and its settings. */
void status_add_session(const struct daemon *daemon, const struct session *session,
			struct pairs *reply);

/* Adds notices of losses, of names that matched nothing, and of commands that failed. */
void status_add_notices(struct collector *collector, struct session *session, struct pairs *reply);

/* Adds a `process` pair for each: pid, has ended, events, lost, rate, buffers, percent, name. */
void status_add_processes(struct collector *collector, struct session *session,
			  struct pairs *reply);

#endif
