/*
 * The processes of the runtime directory, in an RCU hash table: the control thread adds to it while
 * the collector walks it and takes from it, and neither waits for the other except to add.
 */
#ifndef LTTCTF_SESSIOND_COLLECTOR_PROCESS_TABLE_H
#define LTTCTF_SESSIOND_COLLECTOR_PROCESS_TABLE_H

#include "tools/sessiond/drain/process.h"

struct process_table {
	int rundir;
	struct cds_lfht *hash;
};

void process_table_open(struct process_table *table, int rundir);
void process_table_close(struct process_table *table);

/* Each thread that uses a fleet calls these first and last. */
void process_table_register_thread(void);
void process_table_unregister_thread(void);

/* Tells of a buffer file that may be new, or whose process may have ended. */
void process_table_add_file(struct process_table *table, const char *name, bool may_have_ended);

/* Reads the directory itself, and so misses no file that exists now. */
void process_table_refresh(struct process_table *table);

/* The rest is for the collector. A walk may start within another. */
void process_table_walk(struct process_table *table,
			void (*callback)(struct process *process, void *context), void *context);

/* Whether there was lately a sign that it has ended. */
bool process_table_may_have_ended(struct process *process);

/* Not within a walk. */
void process_table_remove_drained(struct process_table *table);

#endif
