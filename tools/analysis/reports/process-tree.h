/* For summary.c: the table of processes, each under its parent. */
#ifndef LTTCTF_ANALYSIS_REPORTS_PROCESS_TREE_H
#define LTTCTF_ANALYSIS_REPORTS_PROCESS_TREE_H

#include "tools/analysis/tables/report.h"

struct process_node {
	uint64_t events;
	int status; /* as wait() gives it, or -1 */
	int64_t begin;
	const struct process *process;
	struct process_node *parent;
	struct process_node *first_child;
	struct process_node *next_sibling;
	struct process_node *merged_into; /* of a fork: the program that it went on to exec */
};

static inline struct process_node *node_of(const struct process *process)
{
	return process->slots[PROCESS_SUMMARY];
}

/* SIGSEGV, or signal 40. */
const char *process_signal_name(struct report *report, int number);

/* Returns how many there are. */
size_t process_tree_write(struct report *report);

#endif
