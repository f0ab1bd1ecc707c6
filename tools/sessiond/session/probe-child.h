/* Starts lttctf-probe, exchanges messages with it, and ends it. */
#ifndef LTTCTF_SESSIOND_SESSION_PROBE_CHILD_H
#define LTTCTF_SESSIOND_SESSION_PROBE_CHILD_H

#include <sys/types.h>

#include "tools/common/pairs.h"

/* Starts as { 0 }. */
struct probe_child {
	pid_t pid; /* 0 unless it runs */
	int socket;
	pid_t ending_pid; /* an earlier one that has not been reaped */
	uint32_t starts;
	struct pairs notices; /* for the user */

	/* collector/probe-link.c keeps these. */
	const char *rundir_path;
	bool is_active; /* a running session has a rule for it */
	char *failure; /* the latest */
	unsigned int failures;
	uint64_t last_failure_ns;
};

/* These return NULL, or what has become of it for the caller to free. It does not run then. */
char *probe_child_start(struct probe_child *child, int rundir);
char *probe_child_check(struct probe_child *child);

/* Frees the request. `meanwhile` is called every few milliseconds while it waits. */
char *probe_child_send(struct probe_child *child, struct pairs request, bool awaits_reply,
		       void (*meanwhile)(void *context), void *context);

/* It does not wait. */
void probe_child_stop(struct probe_child *child);

#endif
