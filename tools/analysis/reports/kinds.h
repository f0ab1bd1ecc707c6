/* The list of reports. */
#ifndef LTTCTF_ANALYSIS_REPORTS_KINDS_H
#define LTTCTF_ANALYSIS_REPORTS_KINDS_H

#include "tools/analysis/tables/report.h"

/* The first is the default. Each is defined in a file of this folder. */
#define REPORT_KINDS(X)    \
	X(summary_report)  \
	X(why_report)      \
	X(leaks_report)    \
	X(memory_report)   \
	X(growth_report)   \
	X(files_report)    \
	X(net_report)      \
	X(locks_report)    \
	X(latency_report)  \
	X(counters_report) \
	X(calls_report)    \
	X(cpu_report)      \
	X(threads_report)

#define DECLARE_REPORT_KIND(kind) extern const struct report_kind kind;
REPORT_KINDS(DECLARE_REPORT_KIND)

/* NULL follows the last. */
extern const struct report_kind *const report_kinds[];

/* Ignores case. Returns NULL if there is none. */
const struct report_kind *report_kind_named(const char *name);

#endif
