/*
 * The thread that drains every process's rings. It owns the sessions: to change one, the control
 * thread hands it a job through a wait-free queue, and waits until the job is done.
 */
#ifndef LTTCTF_SESSIOND_COLLECTOR_COLLECTOR_H
#define LTTCTF_SESSIOND_COLLECTOR_COLLECTOR_H

#include "tools/sessiond/collector/state.h"

/* Returns NULL and sets errno on failure. */
struct collector *collector_start(int rundir, struct lttctf_control *control);

/* There must be no session left. */
void collector_stop(struct collector *collector);

/* Runs the job on the collector thread, and waits for it. */
void collector_run(struct collector *collector, void (*job)(void *context), void *context);

void collector_wake(struct collector *collector);

#endif
