/* Each guest has a doorbell of its own. These make them all act as one with ours. */
#ifndef LTTCTF_SESSIOND_COLLECTOR_GUEST_DOORBELLS_H
#define LTTCTF_SESSIOND_COLLECTOR_GUEST_DOORBELLS_H

#include "tools/sessiond/collector/state.h"

/* Notes how often each has rung. Call it before looking for work. */
void guest_doorbells_note(struct collector *collector);

/* As doorbell_wait(), but it also returns if a guest has rung since that note. */
void guest_doorbells_wait(struct collector *collector, uint32_t seen, uint64_t timeout_ns);

/* Moves their counts of lost events and their requests for snapshots to our doorbell. */
void guest_doorbells_collect(struct collector *collector);

/* Shows them our counts of progress and of rotations. No buffer file may be in use. */
void guest_doorbells_update(struct collector *collector);

#endif
