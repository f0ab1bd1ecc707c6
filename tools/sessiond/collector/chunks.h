/* Ends one chunk of a session's trace and begins the next. It runs on the collector thread. */
#ifndef LTTCTF_SESSIOND_COLLECTOR_CHUNKS_H
#define LTTCTF_SESSIOND_COLLECTOR_CHUNKS_H

#include "tools/sessiond/collector/state.h"

bool chunk_is_due(const struct session *session);

/* Returns whether a chunk was made. Events that are still in rings go to the next chunk. */
bool chunk_rotate(struct collector *collector, struct session *session);

/* Discards the current chunk and the events in the rings. */
void chunk_clear(struct collector *collector, struct session *session);

/* Counts a finished chunk or snapshot, and wakes the control thread to handle it. */
void part_mark_finished(struct collector *collector, struct session *session);

#endif
