/*
 * The processes of the runtime directory, in an RCU hash table. Both threads add to it, and only
 * the collector walks it and removes from it. They wait for each other only to add.
 */
#ifndef LTTCTF_SESSIOND_COLLECTOR_PROCESS_TABLE_H
#define LTTCTF_SESSIOND_COLLECTOR_PROCESS_TABLE_H

#include "tools/sessiond/drain/process.h"

struct process_table {
	int rundir;
	_Atomic int makers; /* see file-makers.h; or -1 */
	struct cds_lfht *hash;
};

void process_table_open(struct process_table *table, int rundir);
void process_table_close(struct process_table *table);

/* Also learns the ends of the briefest processes, if it can. Closing the table then takes longer.
 */
void process_table_watch_makers(struct process_table *table);

/* Each thread that uses a table calls these first and last. */
void process_table_register_thread(void);
void process_table_unregister_thread(void);

/* Adds the buffer file if it is new. Other files are ignored. */
void process_table_add_file(struct process_table *table, const char *name, bool may_have_ended);

/* Reads the runtime directory, and adds every buffer file that is missing. */
void process_table_refresh(struct process_table *table);

/* Only the collector calls the rest. Walks may be nested. */
void process_table_walk(struct process_table *table,
			void (*callback)(struct process *process, void *context), void *context);

/* Whether inotify has recently reported that its buffer file was closed. */
bool process_table_may_have_ended(struct process *process);

/* This must not be called during a walk. */
void process_table_remove_drained(struct process_table *table);

#endif
