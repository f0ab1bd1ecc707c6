/*
 * The thread that drains every process's rings. Sessions are its own: the control thread changes
 * them by handing it a job through a wait-free queue, and does nothing else until that is done.
 */
#ifndef LTTCTF_SESSIOND_COLLECTOR_COLLECTOR_H
#define LTTCTF_SESSIOND_COLLECTOR_COLLECTOR_H

#include <pthread.h>
#include <urcu/wfcqueue.h>

#include "tools/sessiond/collector/process-table.h"

struct collector {
	pthread_t thread;
	struct __cds_wfcq_head jobs;
	struct cds_wfcq_tail jobs_tail;
	bool is_stopping;
	int news; /* an eventfd, raised when a chunk or a snapshot is finished */

	struct fleet fleet;
	struct session_table table;
	struct drain_workspace workspace;
};

/* Sets errno on failure. */
struct collector *collector_start(int rundir, struct lttctf_doorbell *doorbell);

/* There must be no session left. */
void collector_stop(struct collector *collector);

/* Returns once the collector's thread has run it. */
void collector_run(struct collector *collector, void (*job)(void *context), void *context);

void collector_wake(struct collector *collector);

#endif
