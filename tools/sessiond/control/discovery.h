/* Passes on to the process table what inotify says of new and closed buffer files. */
#ifndef LTTCTF_SESSIOND_CONTROL_DISCOVERY_H
#define LTTCTF_SESSIOND_CONTROL_DISCOVERY_H

#include "tools/sessiond/collector/process-table.h"

/* Call discovery_update() when `inotify` is readable, or after this time. -1 means never. */
int discovery_timeout_ms(const struct process_table *processes);

/* Returns whether the collector should be woken. */
bool discovery_update(struct process_table *processes);

#endif
