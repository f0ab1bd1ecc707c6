/* The state of the collector thread, which the modules of this folder share. */
#ifndef LTTCTF_SESSIOND_COLLECTOR_STATE_H
#define LTTCTF_SESSIOND_COLLECTOR_STATE_H

#include <pthread.h>
#include <urcu/wfcqueue.h>

#include "tools/sessiond/collector/process-table.h"
#include "tools/sessiond/session/probe-child.h"

struct collector {
	pthread_t thread;
	struct __cds_wfcq_head jobs;
	struct cds_wfcq_tail jobs_tail;
	bool is_stopping;
	int part_finished_fd; /* an eventfd, raised when a chunk or a snapshot is finished */

	const struct lttctf_control *control;
	struct process_table processes;
	struct session_table sessions;
	struct probe_child probe;
	struct drain_scratch scratch;
};

#endif
