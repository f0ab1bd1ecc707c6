/* Takes a flight recorder's snapshots. It runs on the collector thread. */
#ifndef LTTCTF_SESSIOND_COLLECTOR_FLIGHT_H
#define LTTCTF_SESSIOND_COLLECTOR_FLIGHT_H

#include "tools/sessiond/collector/state.h"

/*
 * Writes the events in the rings to `path`, or to a new part of the session's directory if that is
 * NULL. Adds the path, totals and notices to `result`. Returns NULL, or a message to free.
 */
char *flight_snapshot(struct collector *collector, struct session *session, const char *path,
		      const char *reason, struct pairs *result);

/* Takes the snapshots that triggers, programs and crashes have asked for, within rate limits. */
void flight_poll(struct collector *collector, struct session *session);

/* When flight_poll() next has work that no program will wake it for, or UINT64_MAX. */
uint64_t flight_next_poll_ns(const struct session *session);

/* Does what flight_poll() does, but ignores the rate limits. */
void flight_flush(struct collector *collector, struct session *session);

#endif
