/*
 * Ends sessions, with a last word on each in the reply. While something is still to be waited for,
 * the reply gets `again` and the result is false. These run as jobs of the collector.
 */
#ifndef LTTCTF_SESSIOND_CONTROL_DESTROY_H
#define LTTCTF_SESSIOND_CONTROL_DESTROY_H

#include "tools/sessiond/control/daemon.h"

bool closing_destroy(struct daemon *daemon, struct session *session, struct pairs *reply);

/* Flight recorders first get a snapshot, so that nothing recorded is lost. */
bool closing_destroy_all(struct daemon *daemon, struct pairs *reply);

/* Ends the watch sessions that are no longer wanted. With `is_urgent`, waits for no watcher. */
void closing_end_watches(struct daemon *daemon, bool is_urgent);

#endif
