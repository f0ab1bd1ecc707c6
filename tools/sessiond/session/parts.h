/*
 * A part is a finished chunk or snapshot. It is a folder of whole traces in the session's
 * directory, named chunk-NUMBER-TIME or snapshot-NUMBER-TIME.
 */
#ifndef LTTCTF_SESSIOND_SESSION_PARTS_H
#define LTTCTF_SESSIOND_SESSION_PARTS_H

#include "tools/sessiond/session/session.h"

/* `reason` is that of a snapshot, or NULL. The caller frees the name. */
char *part_next_name(const struct session *session, const char *reason);

/* Returns the part's path for the caller to free, or NULL if it is gone. */
char *part_find(const struct session *session, uint64_t number);

/* Removes the oldest parts, up to number `last` and never the latest, until the rest fit. */
uint64_t parts_prune(const struct session *session, uint64_t size, uint64_t last);

/* Removes the traces that lie directly in a directory. Parts in it stay. */
void parts_remove_traces(int parent, const char *name);

/* Moves the traces that are in no part into a new one. Returns 0 or a negative errno value. */
int parts_move_traces(const struct session *session, const char *name, bool *has_moved_any);

#endif
