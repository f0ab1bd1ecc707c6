/* A timeline of bounded size: the longest spans, a sample of the events, and counts of them all. */
#ifndef LTTCTF_ANALYSIS_EXPORTS_TIMELINE_H
#define LTTCTF_ANALYSIS_EXPORTS_TIMELINE_H

#include "tools/analysis/analyzers/heap.h"

/* Values by period of time. The periods double in length as the trace goes on. */
struct series {
	struct map periods; /* struct period, by number */
	unsigned int shift; /* a period is 2^shift ns */
};

struct period {
	uint64_t count;
	double highest;
	double last;
};

/* It shows a thread, or else a counter or the requests of one name in that thread's process. */
struct thread_row {
	const struct thread *thread;
	const struct label *label; /* NULL for a thread */
	struct series activity; /* or a counter's levels */
	bool is_counter;
	uint64_t events;
	size_t number; /* for the page: counted from 1, or 0 if it is left out */
};

enum marker_kind { MARKER_SPAN, MARKER_UNFINISHED, MARKER_EVENT, MARKER_LOSS };

struct marker {
	uint64_t rank;
	enum marker_kind kind;
	struct thread_row *row;
	size_t depth;
	int64_t time;
	uint64_t duration;
	const char *name;
	char *fields;
	uint64_t request; /* see struct span_state */
};

/* Those of the highest ranks, as a heap with the lowest on top. */
struct markers {
	struct marker *items;
	size_t count;
	uint64_t candidates;
};

/* Apart, so that a flood of one kind leaves room for the others. */
enum { LOSS_MARKERS, SPAN_MARKERS, PROGRAM_EVENT_MARKERS, LIBC_EVENT_MARKERS, MARKER_SETS };

struct timeline {
	struct analysis *analysis;
	const struct heaps *heaps;
	struct dictionary thread_rows;
	struct markers markers[MARKER_SETS];
	struct series memory;
	uint64_t live_bytes;
};

struct timeline *timeline_add(struct analysis *analysis);

#endif
