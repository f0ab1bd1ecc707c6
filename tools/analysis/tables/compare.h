/* Turns a report into its difference from the same report of another run, the baseline. */
#ifndef LTTCTF_ANALYSIS_TABLES_COMPARE_H
#define LTTCTF_ANALYSIS_TABLES_COMPARE_H

#include "tools/analysis/tables/report.h"

/*
 * Both must show all their rows, and the baseline must last as long as the report. Each table that
 * has keys then shows its `top` largest changes.
 */
void report_compare(struct report *report, const struct report *baseline, size_t top);

/* As a share of the baseline's: 12.5 for an eighth more. It is infinite if that was 0. */
double total_percent_change(const struct total *total);

#endif
