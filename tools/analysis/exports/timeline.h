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
	uint64_t highest;
	uint64_t last;
};

struct lane {
	const struct thread *thread;
	struct series activity;
	uint64_t events;
	size_t number; /* for the page: counted from 1, or 0 if it is left out */
};

enum mark_kind { MARK_SPAN, MARK_UNFINISHED, MARK_EVENT, MARK_LOSS };

struct mark {
	uint64_t rank;
	enum mark_kind kind;
	struct lane *lane;
	size_t depth;
	int64_t time;
	uint64_t duration;
	const char *name;
	char *fields;
};

/* Those of the highest ranks, as a heap with the lowest on top. */
struct marks {
	struct mark *items;
	size_t count;
	uint64_t offered;
};

/* Apart, so that a flood of one kind leaves room for the others. */
enum { LOSS_MARKS, SPAN_MARKS, OWN_EVENT_MARKS, LIBC_EVENT_MARKS, MARK_SETS };

struct timeline {
	struct analysis *analysis;
	const struct heaps *heaps;
	struct dictionary lanes;
	struct marks marks[MARK_SETS];
	struct series memory;
	uint64_t live_bytes;
};

struct timeline *timeline_add(struct analysis *analysis);

#endif
