/*
 * Ends sessions, with a last word on each in the reply. While something is still to be waited for,
 * the reply gets `again` and the result is false. These run as jobs of the collector.
 */
#ifndef LTTCTF_SESSIOND_CONTROL_DESTROY_H
#define LTTCTF_SESSIOND_CONTROL_DESTROY_H

#include "tools/sessiond/control/daemon.h"

bool destroy_session(struct daemon *daemon, struct session *session, struct pairs *reply);

/* Flight recorders first get a snapshot, so that nothing recorded is lost. */
bool destroy_all_sessions(struct daemon *daemon, struct pairs *reply);

/* Ends the watch sessions that are no longer wanted. With `is_urgent`, waits for no watcher. */
void destroy_watch_sessions(struct daemon *daemon, bool is_urgent);

#endif
