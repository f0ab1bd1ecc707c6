/* Learns of processes' births and deaths from their buffer files, and tells the fleet. */
#ifndef LTTCTF_SESSIOND_CONTROL_DISCOVERY_H
#define LTTCTF_SESSIOND_CONTROL_DISCOVERY_H

#include "tools/sessiond/collector/process-table.h"

struct discovery {
	struct process_table *processes;
	int inotify; /* -1 where the user's inotify instances have run out */
};

void discovery_start(struct discovery *discovery, struct process_table *processes,
		     const char *rundir_path);

/* Call discovery_update() when `inotify` is readable, or after this long; -1 is for ever. */
int discovery_timeout_ms(const struct discovery *discovery);

/* Returns whether the collector has something new to look at. */
bool discovery_update(struct discovery *discovery);

#endif
