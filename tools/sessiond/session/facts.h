/*
 * Writes what traces know of their session. Each trace has facts of its own. So has the folder that
 * holds it, for the list of its traces and for what is learnt after they were finished.
 */
#ifndef LTTCTF_SESSIOND_SESSION_FACTS_H
#define LTTCTF_SESSIOND_SESSION_FACTS_H

#include "tools/ctf/model/fact-line.h"
#include "tools/sessiond/session/session.h"

/* The time so long ago, as facts give it. A snapshot knows nothing of what came after its start. */
int64_t facts_time(struct session *session, const struct store *store, uint64_t ago_ns);

/*
 * Stores the lines, after what is new about the session, and leaves them empty. `trace` is NULL for
 * the folder. `periods_stored` says how much of the history that file has, and is kept up to date.
 */
void facts_store(struct session *session, struct store *store, const struct stored_trace *trace,
		 uint64_t *periods_stored, struct buffer *lines);

/* The same for the folder. It stays empty as long as the store has never had a trace. */
void facts_store_in_folder(struct session *session, struct store *store, struct buffer *lines);

/* Tells of the programs that were started and not traced, and stores the name of one. */
void facts_store_untraced(struct session *session);

/* Notes a reason for the next snapshot. What is not known is 0 or NULL. */
void facts_add_cause(struct session *session, enum snapshot_cause cause, int32_t pid,
		     const char *program, int signal_number, const char *event);

/* For `lttctf record`, whose snapshots are all in one trace: stores the reasons for one. */
void facts_store_snapshot(struct session *session);

#endif
