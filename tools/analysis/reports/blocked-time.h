/* For report threads: blocked time by call and stack, and the cells that its tables share. */
#ifndef LTTCTF_ANALYSIS_REPORTS_BLOCKED_TIME_H
#define LTTCTF_ANALYSIS_REPORTS_BLOCKED_TIME_H

#include "tools/analysis/reports/thread-text.h"

/* Starts as { 0 }, and must not move. */
struct blocked_time {
	struct thread_states *states;
	struct dictionary waits; /* struct wait_sum */
	struct dictionary waiters; /* its keys are a struct wait_sum and a thread */
};

void blocked_time_follow(struct blocked_time *blocked, struct thread_states *states);
struct table *blocked_time_write(const struct blocked_time *blocked, struct report *report);
void blocked_time_free(struct blocked_time *blocked);

/* Forgets the target and the owner, unless the other wait has the same. */
void wait_keep_common(struct thread_wait *wait, const struct thread_wait *other);

/* "worker[560/565] and 3 more" */
const char *report_threads(struct report *report, const struct thread *first, uint64_t count);

/* For rows that are in order already. */
static inline void table_show_top(const struct report *report, struct table *table)
{
	table->shown = table->count < report->analysis->top ? table->count : report->analysis->top;
}

#endif
