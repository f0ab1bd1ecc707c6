/* The collector's passes over all processes. */
#ifndef LTTCTF_SESSIOND_COLLECTOR_SCAN_H
#define LTTCTF_SESSIOND_COLLECTOR_SCAN_H

#include "tools/sessiond/collector/state.h"

typedef void subscription_callback(struct process *process, struct subscription *subscription,
				   void *context);

/*
 * Collects events for every session. With `checks_liveness` it also checks whether each process has
 * ended. Returns false if a full chunk or a congested pipe left events in a ring.
 */
bool scan_collect(struct collector *collector, enum drain_mode mode, bool checks_liveness);

/* Calls `callback` for each subscription of the session, with its buffer file open. */
void scan_subscriptions(struct collector *collector, struct session *session,
			subscription_callback *callback, void *context);

/* Stores all committed events and all losses. Returns false as scan_collect() does. */
bool scan_flush(struct collector *collector, struct session *session, enum drain_mode mode);

/* Calls process_report_to() for each live process, and counts losses that have no file. */
void scan_report(struct collector *collector, struct session *session);

/* Finishes the session's traces, and drops its subscriptions. */
void scan_end_session(struct collector *collector, struct session *session);

#endif
