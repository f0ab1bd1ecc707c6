/* What report and export share: running an analysis over what was opened. */
#ifndef LTTCTF_CTL_TRACE_ANALYZE_H
#define LTTCTF_CTL_TRACE_ANALYZE_H

#include "tools/analysis/tables/report.h"
#include "tools/ctl/trace/trace-input.h"

/* Reads it all, or until `*error` is set, and tells `caveats` of the losses and faults. */
void analyze(struct analysis *analysis, struct trace_input *input, struct caveats *caveats,
	     const int *error);

#endif
