/* The ways to collect a family: in passing, completely, or for the last time. */
#ifndef LTTCTF_SESSIOND_DRAIN_COLLECT_H
#define LTTCTF_SESSIOND_DRAIN_COLLECT_H

#include "tools/sessiond/drain/subscription.h"

/* Leaves a flight recorder's events where they are. Returns false if the store held it up. */
bool harvest(struct family *family, struct drain_workspace *workspace, enum drain_reach reach);

/* After either has taken everything: has the traces show every loss so far. */
void harvest_settle(struct family *family, struct drain_workspace *workspace, bool is_last);

/* Does both of the above, whatever the state of the store, and for a flight recorder too. */
void harvest_all(struct family *family, struct drain_workspace *workspace, bool is_last);

/* Copies a flight recorder's events to the store. */
void harvest_snapshot(const struct family *family, struct drain_workspace *workspace,
		      struct store *store);

/* Throws away all that the rings hold, and starts the counts again. */
void harvest_discard(struct family *family, struct drain_workspace *workspace);

#endif
