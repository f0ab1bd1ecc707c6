/*
 * One pass over a set of traces, which follows processes, threads and spans and shows each event to
 * some analyzers. The pieces of one image, as in rotated chunks, make one process.
 */
#ifndef LTTCTF_ANALYSIS_PASS_ANALYSIS_H
#define LTTCTF_ANALYSIS_PASS_ANALYSIS_H

#include "tools/analysis/pass/processes.h"

/* Returns the analyzer's state, which is made at the first call. That must precede the start. */
void *analysis_add(struct analysis *analysis, const struct analyzer *analyzer);

void analysis_start(struct analysis *analysis, const struct ctf_trace_set *set,
		    struct ctf_range range);

/* Analyzes the next item and returns it. NULL is the end. */
const struct ctf_item *analysis_next(struct analysis *analysis);

/*
 * A live analysis is started with this instead, and is then given its traces and their items as
 * they come. Reports can be made of it at any time, and again later. A stream's state starts
 * zeroed.
 */
void analysis_start_live(struct analysis *analysis);
void analysis_add_trace(struct analysis *analysis, const struct ctf_trace *trace);
void analysis_take(struct analysis *analysis, struct stream_state *stream,
		   const struct ctf_item *item);
void analysis_end_trace(struct analysis *analysis, const struct ctf_trace *trace);

/* Whether the trace starts in the middle of a session that rotates. */
bool analysis_lacks_first_chunk(const struct analysis *analysis);

void analysis_free(struct analysis *analysis);

/* For analyzers that want both halves of every span. */
int classify_spans(const struct event_class *class);

#endif
