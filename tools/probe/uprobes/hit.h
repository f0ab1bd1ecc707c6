/* Turns the kernel's record of a uprobe into an event. */
#ifndef LTTCTF_PROBE_UPROBES_HIT_H
#define LTTCTF_PROBE_UPROBES_HIT_H

#include "tools/probe/perf-ring.h"
#include "tools/probe/process.h"

/* Handles the ring's record, if it is a uprobe's. */
void hit_handle(struct perf_ring *ring);

/* Fires the triggers of --open-for that are due. */
void hit_check_open_spans(struct thread *thread);

/* Drops the thread's open spans of those sessions. */
void hit_forget_spans(struct thread *thread, uint32_t sessions);

void hit_forget_thread(struct thread *thread);

#endif
