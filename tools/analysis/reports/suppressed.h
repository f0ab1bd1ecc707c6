/* The part of report leaks that applies --suppress, and says what that has left out. */
#ifndef LTTCTF_ANALYSIS_REPORTS_SUPPRESSED_H
#define LTTCTF_ANALYSIS_REPORTS_SUPPRESSED_H

#include "tools/analysis/analyzers/heap.h"

struct suppressed {
	struct suppression_matcher matcher;
	struct amount *by_entry;
	struct amount sum;
};

struct suppressed suppressed_start(struct report *report, const struct heaps *heaps);

/* Counts the leak and returns true, if an entry matches it. */
bool suppressed_take(struct suppressed *suppressed, const struct leak *leak);

/* Adds the table and the totals. */
void suppressed_finish(struct suppressed *suppressed, struct report *report);

#endif
