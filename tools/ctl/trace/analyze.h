/* Runs an analysis over opened traces, for report and export. */
#ifndef LTTCTF_CTL_TRACE_ANALYZE_H
#define LTTCTF_CTL_TRACE_ANALYZE_H

#include "tools/analysis/tables/report.h"
#include "tools/ctl/trace/trace-input.h"

/* Reads to the end, or until `*error` is set. Copies the losses and faults to `caveats`. */
void analyze(struct analysis *analysis, struct trace_input *input, struct caveats *caveats,
	     const int *error);

#endif
