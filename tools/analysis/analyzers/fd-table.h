/*
 * A process's descriptors by number. It is a tree whose copies share all that they have not
 * changed, so fork, exec and close_range cost the same however many descriptors are open.
 */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_FD_TABLE_H
#define LTTCTF_ANALYSIS_ANALYZERS_FD_TABLE_H

#include "tools/analysis/analyzers/description.h"

/* Leads to a node, or in the lowest nodes to a description. */
struct fd_slot {
	void *child;
	uint32_t closed_by; /* unless 0, all below it is closed once `execs` has reached this */
	uint32_t era; /* the table's, when the description was put here */
};

/* Starts as { 0 }. */
struct fd_table {
	struct fd_slot root;
	unsigned int bits; /* of the numbers that fit under the root */
	uint32_t execs; /* incrementing it closes the descriptors that close on exec */
	uint32_t era; /* for the owner, which can tell by it how old an entry is */
};

/* Its child is NULL if the number is not open. */
struct fd_slot fd_table_find(const struct fd_table *table, uint32_t fd);

/* Closes what had that number. */
void fd_table_set(struct fd_table *table, uint32_t fd, struct description *description,
		  bool closes_on_exec);

/* Closes these, or only marks them to be closed by exec. */
void fd_table_close(struct fd_table *table, uint32_t first, uint32_t last, bool at_exec);

/* Visits the descriptions of those of these numbers that are open. */
void fd_table_visit(const struct fd_table *table, uint32_t first, uint32_t last,
		    void (*visit)(void *user, struct description *description), void *user);

struct fd_table fd_table_copy(const struct fd_table *table);
void fd_table_free(struct fd_table *table);

#endif
