/*
 * Keeps lttctf-probe running while a session has a rule for its events, and tells it of rules and
 * processes. Only the collector calls these. They may collect events while they wait for it.
 */
#ifndef LTTCTF_SESSIOND_COLLECTOR_PROBE_LINK_H
#define LTTCTF_SESSIOND_COLLECTOR_PROBE_LINK_H

#include "tools/sessiond/collector/state.h"

/* Call it after publishing rules. The probe first writes what it has under the old ones. */
void probe_link_update(struct collector *collector);

/* Tells it of new processes, and replaces it if it has died. */
void probe_link_poll(struct collector *collector);

/* Returns when all that it has seen so far is in the buffer files. */
void probe_link_flush(struct collector *collector);

/* Carries out an `observe` request. Returns NULL, or a message for the caller to free. */
char *probe_link_observe(struct collector *collector, const struct session *session,
			 const struct pairs *request, struct pairs *reply);

/* Moves what the user has not been told yet to the reply. */
void probe_link_take_notices(struct collector *collector, struct pairs *reply);

void probe_link_close(struct collector *collector);

#endif
