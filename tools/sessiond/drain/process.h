/* A traced process as the collector sees it: a buffer file, and each session's subscription. */
#ifndef LTTCTF_SESSIOND_DRAIN_PROCESS_H
#define LTTCTF_SESSIOND_DRAIN_PROCESS_H

#include "tools/sessiond/drain/collect.h"

struct process {
	struct buffer_file file;
	struct exit_watch exit_watch; /* of the process that made the file */
	int error; /* why the file cannot be read, if it cannot */
	struct subscription *subscriptions[LTTCTF_MAX_SESSIONS];
	uint64_t *ring_sessions; /* for each ring, the id of the session that drains it */
	size_t ring_capacity;
	/* This is 0 while it runs. An ended process stays until no session has events in it. */
	uint64_t ended_ns;
	uint32_t announced_to; /* which start of lttctf-probe has been told of it */
};

/* `name` must outlive the process. */
void process_init(struct process *process, int rundir, const char *name,
		  struct exit_watch exit_watch);

/*
 * Opens its file until process_release(), and subscribes sessions to its new rings. With
 * `checks_liveness` it first checks whether the process has ended. Returns whether it can be read.
 */
bool process_open(struct process *process, const struct session_table *table, bool checks_liveness);
void process_release(struct process *process);

/* Checks the session's rules against its event names, or reports why it cannot be read. */
void process_report_to(struct process *process, struct session *session);

/* Closes the session's traces, reports their losses, and drops the subscription. Collect first. */
void process_finish_subscription(struct process *process, struct session *session);

/* Frees the session's subscription, which must exist, and most of its rings' memory. */
void process_drop_subscription(struct process *process, const struct session *session);

/* Whether the file is that of this process, or has its rings of the session. */
bool process_has_pid(const struct process *process, const struct session *session, int32_t pid);

bool process_is_drained(const struct process *process);

/* It also removes the buffer file if the process is drained. */
void process_close(struct process *process);

#endif
