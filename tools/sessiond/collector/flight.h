/* A flight recorder's snapshots, and what calls for them. For the collector. */
#ifndef LTTCTF_SESSIOND_COLLECTOR_FLIGHT_H
#define LTTCTF_SESSIOND_COLLECTOR_FLIGHT_H

#include "tools/sessiond/collector/state.h"

/*
 * Writes what the rings hold to `path`, or with NULL to a new part of the session's own directory.
 * `result` gets the place, the totals and any notices. Returns NULL, or a message to free.
 */
char *flight_snapshot(struct collector *collector, struct session *session, const char *path,
		      const char *reason, struct pairs *result);

/* Takes the snapshots that triggers, programs and crashes have asked for, as their limits allow. */
void flight_poll(struct collector *collector, struct session *session);

/* The same, without waiting for any limit. */
void flight_flush(struct collector *collector, struct session *session);

#endif
