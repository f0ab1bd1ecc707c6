/* Each process's descriptors, through dup, fork and exec. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_DESCRIPTORS_H
#define LTTCTF_ANALYSIS_ANALYZERS_DESCRIPTORS_H

#include "tools/analysis/pass/analysis.h"

struct target;

/* What several descriptors may share, in one process or in many. */
struct description {
	size_t references;
	struct target *target;
};

struct descriptors {
	struct map open; /* by number */
	const char *directory;
	struct map children; /* by pid: their descriptors, from the fork until their first event */
};

/* Gives the process its own, as PROCESS_DESCRIPTORS. */
void descriptors_inherit(struct process *process);
void descriptors_save_for_child(struct descriptors *table, int64_t child_pid);
void descriptors_free(struct descriptors *table);

/* Returns NULL if it is not known to be open. */
struct description *descriptors_find(const struct descriptors *table, int64_t fd);

/* These close what had that number. */
struct description *descriptors_open(struct descriptors *table, int64_t fd, struct target *target,
				     bool closes_on_exec);
void descriptors_share(struct descriptors *table, int64_t fd, struct description *description,
		       bool closes_on_exec);

/* Closes these, or only marks them to be closed by exec. */
void descriptors_close_range(struct descriptors *table, uint64_t first, uint64_t last,
			     bool at_exec);
void descriptors_close(struct descriptors *table, int64_t fd);

void description_unref(struct description *description);

#endif
