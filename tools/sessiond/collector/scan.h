/* The collector's walks over all processes. */
#ifndef LTTCTF_SESSIOND_COLLECTOR_SCAN_H
#define LTTCTF_SESSIOND_COLLECTOR_SCAN_H

#include "tools/sessiond/collector/state.h"

typedef void family_callback(struct process *process, struct family *family, void *context);

/*
 * The usual round, for every session. With `is_census` each process is asked whether it has ended.
 * Returns false if a store held something up.
 */
bool round_collect(struct collector *collector, enum drain_reach reach, bool is_census);

/* Calls `visit` for each family of the session, while its file can be read. */
void round_of_families(struct collector *collector, struct session *session, family_callback *visit,
		       void *context);

/* Stores all that is committed, with the losses. Returns false if the store held it up. */
bool round_flush(struct collector *collector, struct session *session, enum drain_reach reach);

/* Has every process tell the session what it explains. */
void round_report(struct collector *collector, struct session *session);

/* Finishes the session's traces, and forgets what each process had for it. */
void round_end_session(struct collector *collector, struct session *session);

#endif
