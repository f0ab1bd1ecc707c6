/* Ends one chunk of a session's trace and begins the next. For the collector. */
#ifndef LTTCTF_SESSIOND_COLLECTOR_CHUNKS_H
#define LTTCTF_SESSIOND_COLLECTOR_CHUNKS_H

#include "tools/sessiond/collector/state.h"

bool chunk_is_due(const struct session *session);

/* Returns whether there was anything to make a chunk of. Events still in rings go to the next. */
bool chunk_rotate(struct collector *collector, struct session *session);

/* Throws away the present chunk, and what the rings hold. */
void chunk_clear(struct collector *collector, struct session *session);

/* Has the control thread ship the part that was just finished. */
void part_mark_finished(struct collector *collector, struct session *session);

#endif
