/* The conditions of --fail-if: filter expressions whose names are the totals of a report. */
#ifndef LTTCTF_ANALYSIS_TABLES_GATE_H
#define LTTCTF_ANALYSIS_TABLES_GATE_H

#include "tools/analysis/tables/report.h"

enum verdict { VERDICT_PASS, VERDICT_FAIL, VERDICT_UNKNOWN };

/* Any report of the kind will do, even one of nothing. Returns NULL, or a message to free. */
char *gate_check(const char *expression, const struct report *report, bool has_baseline);

/* The expression must have been checked. Says why, unless it passes. */
enum verdict gate_judge(const char *expression, struct report *report);

/* Says why, and returns false, if no total can be trusted. The caveats must have been gathered. */
bool gate_trusts(const struct report *report, const struct caveats *caveats);

#endif
