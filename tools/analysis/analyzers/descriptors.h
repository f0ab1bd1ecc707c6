/* Each process's descriptors, through dup, fork and exec. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_DESCRIPTORS_H
#define LTTCTF_ANALYSIS_ANALYZERS_DESCRIPTORS_H

#include "tools/analysis/analyzers/fd-table.h"

struct descriptors {
	struct fd_table open;
	uint32_t assumed_before; /* an era */
	uint32_t exec_era;
	const char *directory;
	bool has_changed_directory;
	bool has_sent_requests;
	unsigned int vforks; /* that have not returned */
	uint64_t gaps; /* in the process's events */
	struct map children; /* by pid: their descriptors, from the fork until their first event */
};

/* How the table came by a descriptor. */
enum descriptor_source {
	FROM_OWN_CALLS,
	FROM_BEFORE_EXEC,
	/* The parent had it, but the trace does not show that the child got it, unchanged. */
	FROM_ASSUMPTION,
};

/* Gives the process its own, as PROCESS_DESCRIPTORS. */
void descriptors_inherit(struct process *process);

/* `is_exact` unless the call goes on to change the child's, as posix_spawn() may. */
void descriptors_save_for_child(struct descriptors *table, int64_t child_pid, bool is_exact);
void descriptors_forget_children(struct descriptors *table);
void descriptors_free(struct descriptors *table);

/* Returns NULL if it is not known to be open. */
static inline struct description *descriptors_find(const struct descriptors *table, int64_t fd)
{
	return fd_table_find(&table->open, (uint32_t)fd).child;
}

enum descriptor_source descriptors_source(const struct descriptors *table, struct fd_slot slot);

/* Closes what had that number. */
struct description *descriptors_open(struct descriptors *table, int64_t fd, struct target *target,
				     enum description_kind kind, bool closes_on_exec);

static inline void descriptors_close(struct descriptors *table, int64_t fd)
{
	fd_table_close(&table->open, (uint32_t)fd, (uint32_t)fd, false);
}

#endif
