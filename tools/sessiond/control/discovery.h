/* Watches the runtime directory for new and closed buffer files, for the process table. */
#ifndef LTTCTF_SESSIOND_CONTROL_DISCOVERY_H
#define LTTCTF_SESSIOND_CONTROL_DISCOVERY_H

#include "tools/sessiond/collector/process-table.h"

struct discovery {
	struct process_table *processes;
	int inotify; /* -1 if inotify is not available, in which case we poll */
};

void discovery_start(struct discovery *discovery, struct process_table *processes,
		     const char *rundir_path);

/* Call discovery_update() when `inotify` is readable, or after this time. -1 means never. */
int discovery_timeout_ms(const struct discovery *discovery);

/* Returns whether the collector should be woken. */
bool discovery_update(struct discovery *discovery);

#endif
