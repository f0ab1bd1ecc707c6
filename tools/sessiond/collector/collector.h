/*
 * The thread that drains every process's rings. Sessions are its own: the control thread changes
 * them by handing it a job through a wait-free queue, and does nothing else until that is done.
 */
#ifndef LTTCTF_SESSIOND_COLLECTOR_COLLECTOR_H
#define LTTCTF_SESSIOND_COLLECTOR_COLLECTOR_H

#include "tools/sessiond/collector/state.h"

/* Sets errno on failure. */
struct collector *collector_start(int rundir, struct lttctf_doorbell *doorbell);

/* There must be no session left. */
void collector_stop(struct collector *collector);

/* Returns once the collector's thread has run it. */
void collector_run(struct collector *collector, void (*job)(void *context), void *context);

void collector_wake(struct collector *collector);

#endif
