/* The collector's walks over all processes. */
#ifndef LTTCTF_SESSIOND_COLLECTOR_SCAN_H
#define LTTCTF_SESSIOND_COLLECTOR_SCAN_H

#include "tools/sessiond/collector/state.h"

typedef void subscription_callback(struct process *process, struct subscription *subscription,
				   void *context);

/*
 * The usual round, for every session. With `checks_liveness` each process is asked whether it has
 * ended. Returns false if a store held something up.
 */
bool scan_collect(struct collector *collector, enum drain_mode mode, bool checks_liveness);

/* Calls `callback` for each family of the session, while its file can be read. */
void scan_subscriptions(struct collector *collector, struct session *session,
			subscription_callback *callback, void *context);

/* Stores all that is committed, with the losses. Returns false if the store held it up. */
bool scan_flush(struct collector *collector, struct session *session, enum drain_mode mode);

/* Has every process tell the session what it explains. */
void scan_report(struct collector *collector, struct session *session);

/* Finishes the session's traces, and forgets what each process had for it. */
void scan_end_session(struct collector *collector, struct session *session);

#endif
