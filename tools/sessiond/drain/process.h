/* A traced process, as the collector sees it: one buffer file, and what it has for each session. */
#ifndef LTTCTF_SESSIOND_DRAIN_PROCESS_H
#define LTTCTF_SESSIOND_DRAIN_PROCESS_H

#include "tools/sessiond/drain/collect.h"

struct process {
	struct buffer_file file;
	int error; /* why the file cannot be read, if it cannot */
	struct subscription *subscriptions[LTTCTF_MAX_SESSIONS];
	uint64_t *ring_sessions; /* by ring: the id of the session that has its drain */
	size_t ring_capacity;
	/* From then on it lingers until no session has events left in it. */
	uint64_t ended_ns;
};

/* `name` must outlive the process. */
void process_init(struct process *process, int rundir, const char *name);

/*
 * Makes its file readable and adopts its new rings, until process_release(). With `checks_liveness`
 * it first asks whether the process has ended. Returns whether the file can be read.
 */
bool process_open(struct process *process, const struct session_table *table, bool checks_liveness);
void process_release(struct process *process);

/* Tells the session what this process explains: names of events, or why it cannot be read. */
void process_report_to(struct process *process, struct session *session);

/* After the last harvest: closes the session's traces of this process, and tells their losses. */
void process_finish_subscription(struct process *process, struct session *session);

/* Forgets a session that is over, and frees most of the memory that its rings took. */
void process_drop_subscription(struct process *process, unsigned int index);

bool process_is_drained(const struct process *process);

/* Removes the file if the process is spent. */
void process_close(struct process *process);

#endif
