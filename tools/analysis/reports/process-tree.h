/* For summary.c: the table of processes, each under its parent. */
#ifndef LTTCTF_ANALYSIS_REPORTS_PROCESS_TREE_H
#define LTTCTF_ANALYSIS_REPORTS_PROCESS_TREE_H

#include "tools/analysis/tables/report.h"

struct member {
	uint64_t events;
	int status; /* as wait() gives it, or -1 */
	int64_t begin;
	const struct process *process;
	struct member *above;
	struct member *first_child;
	struct member *next_sibling;
	struct member *absorbed_by; /* of a fork: the program that it went on to exec */
};

static inline struct member *member_of(const struct process *process)
{
	return process->notes[PROCESS_SUMMARY];
}

/* Returns how many there are. */
size_t process_tree_write(struct report *report);

#endif
