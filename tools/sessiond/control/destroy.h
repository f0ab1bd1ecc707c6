/*
 * Ends sessions, and adds their final status to the reply. If something must still be waited for,
 * these functions add `again` to the reply and return false. They run as jobs of the collector.
 */
#ifndef LTTCTF_SESSIOND_CONTROL_DESTROY_H
#define LTTCTF_SESSIOND_CONTROL_DESTROY_H

#include "tools/sessiond/control/daemon.h"

bool destroy_session(struct daemon *daemon, struct session *session, struct pairs *reply);

/* Nothing recorded is lost: flight recorders get a snapshot, and sessions on hold only stop. */
bool destroy_all_sessions(struct daemon *daemon, struct pairs *reply);

/* Ends the sessions whose client has left. With `is_urgent` it also ends each watch at once. */
void destroy_unattended_sessions(struct daemon *daemon, bool is_urgent);

#endif
