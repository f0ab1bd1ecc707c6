/* The words that report threads and report why share. They last as long as the report. */
#ifndef LTTCTF_ANALYSIS_REPORTS_THREAD_TEXT_H
#define LTTCTF_ANALYSIS_REPORTS_THREAD_TEXT_H

#include "tools/analysis/analyzers/locks.h"
#include "tools/analysis/analyzers/thread-states.h"
#include "tools/analysis/tables/report.h"

/* "worker[560/565]" */
const char *report_thread(struct report *report, const struct thread *thread);

const char *report_wait(struct report *report, const struct thread *thread,
			const struct thread_wait *wait);

/* NULL if the stack is, or has no frames. */
const struct stack *report_above_libc(struct report *report, const struct stack *stack);

/* A table of prose. The title of the first is the report's headline. */
struct table *report_paragraph(struct report *report, const char *title);
void report_sentence(struct report *report, struct table *paragraph, const char *text,
		     const struct stack *stack);

struct deadlock_counts {
	size_t deadlocks;
	size_t threads;
};

/*
 * From deadlock-text.c. Adds a paragraph for each, and a table for JSON. The polls see those from
 * before the trace. `locks`, which may be NULL, adds those that only libc's calls show.
 */
struct deadlock_counts report_deadlocks(struct report *report, const struct deadlock *polled,
					const struct locks *locks);

#endif
