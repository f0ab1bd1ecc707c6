/*
 * The processes of the runtime directory, in an RCU hash table: the control thread adds to it while
 * the collector walks it and takes from it, and neither waits for the other except to add.
 */
#ifndef LTTCTF_SESSIOND_COLLECTOR_PROCESS_TABLE_H
#define LTTCTF_SESSIOND_COLLECTOR_PROCESS_TABLE_H

#include "tools/sessiond/drain/process.h"

struct fleet {
	int rundir;
	struct cds_lfht *processes;
};

void fleet_open(struct fleet *fleet, int rundir);
void fleet_close(struct fleet *fleet);

/* Each thread that uses a fleet calls these first and last. */
void fleet_register_thread(void);
void fleet_unregister_thread(void);

/* Tells of a buffer file that may be new, or whose process may have ended. */
void fleet_notice_file(struct fleet *fleet, const char *name, bool may_have_ended);

/* Reads the directory itself, and so misses no file that exists now. */
void fleet_scan(struct fleet *fleet);

/* The rest is for the collector. A walk may start within another. */
void fleet_walk(struct fleet *fleet, void (*visit)(struct process *process, void *context),
		void *context);

/* Whether there was lately a sign that it has ended. */
bool fleet_suspects_end(struct process *process);

/* Not within a walk. */
void fleet_remove_spent(struct fleet *fleet);

#endif
