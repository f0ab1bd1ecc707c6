/* For summary: the calls that failed most often, and those that failed last. */
#ifndef LTTCTF_ANALYSIS_REPORTS_FAILING_CALLS_H
#define LTTCTF_ANALYSIS_REPORTS_FAILING_CALLS_H

#include "tools/analysis/analyzers/timeouts.h"
#include "tools/analysis/tables/report.h"

#define LAST_FAILURES 20

struct failed_call {
	const char *call;
	int error;
	const char *reason;
	const char *path;
	const char *new_path; /* of a rename or a link */
	const struct thread *thread;
	const struct stack *stack;
	int64_t time;
	uint64_t count;
};

/* Starts as { 0 }. */
struct failing_calls {
	struct dictionary by_error;
	struct failed_call last[LAST_FAILURES]; /* the latest first, and no two alike */
	struct timeouts timeouts;
	struct map connecting; /* addresses, by process and descriptor */
};

/* It must see every event, also those that do not count. */
void failing_calls_follow(struct failing_calls *calls, struct analysis *analysis,
			  const struct event *event);
void failing_calls_write(const struct failing_calls *calls, struct report *report);
void failing_calls_free(struct failing_calls *calls);

#endif
