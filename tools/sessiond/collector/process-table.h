/*
 * The processes of the runtime directory, in an RCU hash table. Both threads add to it, and only
 * the collector walks it and removes from it. They wait for each other only to add.
 */
#ifndef LTTCTF_SESSIOND_COLLECTOR_PROCESS_TABLE_H
#define LTTCTF_SESSIOND_COLLECTOR_PROCESS_TABLE_H

#include "tools/sessiond/drain/process.h"

#define MAX_GUESTS 100

struct process_table {
	int rundir;
	_Atomic int makers; /* see file-makers.h; or -1 */
	int inotify; /* which watches the directories; or -1 */
	int own_watch;
	struct cds_lfht *hash;
	atomic_bool has_guest_records; /* one was seen, which may be new */
	/* Only the collector changes these, and it has the lock for adding when it does. */
	struct guest *guests[MAX_GUESTS];
	size_t guest_count;
};

/* The body may remove the guest. */
#define FOR_EACH_GUEST(name, table)                                                          \
	for (struct guest *const *name##_at = (table)->guests + (table)->guest_count, *name; \
	     name##_at != (table)->guests && ((name) = *--name##_at);)

void process_table_open(struct process_table *table, int rundir);
void process_table_close(struct process_table *table);

/* Also learns the ends of the briefest processes, if it can. Closing the table then takes longer.
 */
void process_table_watch_makers(struct process_table *table);

/* Each thread that uses a table calls these first and last. */
void process_table_register_thread(void);
void process_table_unregister_thread(void);

/* Starts `inotify`, if it can. */
void process_table_watch(struct process_table *table, const char *rundir_path);

/* Adds the buffer file if it is new. Other files are ignored. */
void process_table_add_file(struct process_table *table, const char *name, bool may_have_ended);

/* The same for the guest that has this inotify watch. */
void process_table_add_guest_file(struct process_table *table, int watch, const char *name,
				  bool may_have_ended);

/* Reads the runtime directory and those of the guests, and adds every buffer file that is missing.
 */
void process_table_refresh(struct process_table *table);

/* Only the collector calls the rest. Walks may be nested. */
void process_table_walk(struct process_table *table,
			void (*callback)(struct process *process, void *context), void *context);

/* Whether inotify has recently reported that its buffer file was closed. */
bool process_table_may_have_ended(struct process *process);

/* The table must have room. It closes the guest at its own end, unless that is removed before. */
void process_table_add_guest(struct process_table *table, struct guest *guest);

/* These must not be called during a walk. No session may have events in a guest's files. */
void process_table_remove_drained(struct process_table *table);
void process_table_remove_guest(struct process_table *table, struct guest *guest);

#endif
