/* For analysis.c: each thread's open spans, with copies of the fields that they began with. */
#ifndef LTTCTF_ANALYSIS_PASS_OPEN_SPANS_H
#define LTTCTF_ANALYSIS_PASS_OPEN_SPANS_H

#include "tools/analysis/pass/analysis.h"

struct span_state *open_spans_begin(struct analysis *analysis, const struct event *event);

/* Makes the span that the event ends the innermost, and returns it; or returns NULL. */
struct span_state *open_spans_match(struct analysis *analysis, const struct event *event);
void open_spans_end(const struct event *event);

/* Gives up all but the `kept` outermost. */
void open_spans_abandon(struct analysis *analysis, struct thread *thread, size_t kept,
			bool is_last);
void open_spans_free(struct thread *thread);

#endif
