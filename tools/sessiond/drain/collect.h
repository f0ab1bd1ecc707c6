/* The ways to collect a family: in passing, completely, or for the last time. */
#ifndef LTTCTF_SESSIOND_DRAIN_COLLECT_H
#define LTTCTF_SESSIOND_DRAIN_COLLECT_H

#include "tools/sessiond/drain/subscription.h"

/* Leaves a flight recorder's events where they are. Returns false if the store held it up. */
bool collect_events(struct subscription *subscription, struct drain_scratch *scratch,
		    enum drain_mode mode);

/* After either has taken everything: has the traces show every loss so far. */
void collect_flush(struct subscription *subscription, struct drain_scratch *scratch, bool is_last);

/* Does both of the above, whatever the state of the store, and for a flight recorder too. */
void collect_all(struct subscription *subscription, struct drain_scratch *scratch, bool is_last);

/* Copies a flight recorder's events to the store. */
void collect_snapshot(const struct subscription *subscription, struct drain_scratch *scratch,
		      struct store *store);

/* Throws away all that the rings hold, and starts the counts again. */
void collect_discard(struct subscription *subscription, struct drain_scratch *scratch);

#endif
