/* Moves a subscription's events from its rings and its journal to the store. */
#ifndef LTTCTF_SESSIOND_DRAIN_COLLECT_H
#define LTTCTF_SESSIOND_DRAIN_COLLECT_H

#include "tools/sessiond/drain/subscription.h"

/* Skips a flight recorder. Returns false if a full chunk or a congested pipe made it stop. */
bool collect_events(struct subscription *subscription, struct drain_scratch *scratch,
		    enum drain_mode mode);

/* Writes every loss so far into the traces. All events must have been collected. */
void collect_flush(struct subscription *subscription, struct drain_scratch *scratch, bool is_last);

/* Does both of the above without ever pausing, and also for a flight recorder. */
void collect_all(struct subscription *subscription, struct drain_scratch *scratch, bool is_last);

/* Copies a flight recorder's events to the store. */
void collect_snapshot(const struct subscription *subscription, struct drain_scratch *scratch,
		      struct store *store);

/* Discards all events in the rings, and resets the counts. */
void collect_discard(struct subscription *subscription, struct drain_scratch *scratch);

#endif
