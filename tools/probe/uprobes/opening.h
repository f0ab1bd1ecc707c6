/*
 * The perf events of one batch on one thread, one for each CPU. The kernel puts the probes only
 * into the processes of such threads, and of those that have inherited the events.
 */
#ifndef LTTCTF_PROBE_UPROBES_OPENING_H
#define LTTCTF_PROBE_UPROBES_OPENING_H

#include "tools/probe/perf-ring.h"
#include "tools/probe/uprobes/batch.h"

/* Returns 0 or an errno value. */
int opening_add(struct batch *batch, int32_t tid, bool follows_children);

/* NULL if the event is no uprobe's, or has been closed. */
const struct batch *opening_batch_of(uint64_t event_id);

/* Where a sample's raw record starts, with its size. */
const void *opening_record_of(const struct perf_ring *ring);

/* Closes the events whose thread has ended, with all that inherited them. */
void openings_close_ended(struct batch *batch);

/* Closes and removes the batches of a list. If the kernel is slow, that goes on in a thread. */
void openings_close_all(struct batch *list);

/* Waits until those threads have finished. */
void openings_finish(void);

/* Adds how many records found no room in the ring, which is 0 before Linux 6.0. */
void openings_add_lost(const struct perf_ring *ring, uint64_t *count);

#endif
