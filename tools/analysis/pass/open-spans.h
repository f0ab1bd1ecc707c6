/* What the analysis keeps of an open span: a copy of its fields, and the time spent inside it. */
#ifndef LTTCTF_ANALYSIS_PASS_OPEN_SPANS_H
#define LTTCTF_ANALYSIS_PASS_OPEN_SPANS_H

#include "tools/analysis/pass/analyzer.h"

struct span_state *open_spans_begin(struct analysis *analysis, const struct event *event);
void open_spans_end(const struct event *event);

/* For the pairer, whose user is the analysis. */
void open_spans_on_abandon(void *user, struct span_stack *stack, void *abandoned, bool is_last);

void open_spans_free(struct thread *thread);

#endif
