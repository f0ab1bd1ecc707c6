/* What the analysis keeps of an open span: a copy of its fields, and the time spent inside it. */
#ifndef LTTCTF_ANALYSIS_PASS_OPEN_SPANS_H
#define LTTCTF_ANALYSIS_PASS_OPEN_SPANS_H

#include "tools/analysis/pass/analyzer.h"

struct span_pairer open_spans_pairer(struct analysis *analysis);

/* Marks a request that ends if its events may have been off for a part of its time. */
void open_spans_note_rule_changes(const struct analysis *analysis, const struct event *end);

struct span_state *open_spans_begin(struct analysis *analysis, const struct event *event,
				    bool is_selected);
void open_spans_end(const struct event *event);

/* Tells the analyzers that stop at the range's end that the innermost span was open then. */
void open_spans_cut_at_range_end(struct analysis *analysis, struct thread *thread);

#endif
