/* For summary.c: the tables of what was recorded when, and of why each snapshot was taken. */
#ifndef LTTCTF_ANALYSIS_REPORTS_RECORDINGS_H
#define LTTCTF_ANALYSIS_REPORTS_RECORDINGS_H

#include "tools/analysis/tables/report.h"

void recordings_write(struct report *report);

#endif
