/*
 * What an exported page keeps of a timeline: whatever is rare, the longest spans, an even sample of
 * the events, and the levels and the number of marks in each period of time.
 */
#ifndef LTTCTF_ANALYSIS_EXPORTS_EXCERPT_H
#define LTTCTF_ANALYSIS_EXPORTS_EXCERPT_H

#include "tools/analysis/exports/timeline.h"

/* Each lane's `of_sink`. The periods double in length as the trace goes on. */
struct periods {
	struct map all; /* struct period, by number */
	unsigned int shift; /* a period is 2^shift ns */
};

struct period {
	uint64_t count;
	double highest;
	double last;
};

/* Apart, so that a flood of one kind leaves room for the others. */
enum mark_set {
	RARE_MARKS,
	LOSS_MARKS,
	PROGRAM_EVENT_MARKS,
	LIBC_EVENT_MARKS,
	STATE_MARKS,
	SAMPLE_MARKS,
	SPAN_MARKS,
	MARK_SETS
};

struct kept_mark {
	uint64_t rank;
	enum mark_set own_set; /* these two are for a mark that turns out not to be rare enough */
	uint64_t own_rank;
	struct mark mark;
};

/* Those of the highest ranks, as a heap with the lowest on top. */
struct kept_marks {
	struct kept_mark *items;
	size_t count;
	uint64_t seen; /* with the rare ones */
};

struct excerpt {
	struct analysis *analysis;
	struct kept_marks sets[MARK_SETS];
	struct dictionary counts; /* by name, and by name and stack */
	struct dictionary periods;
};

struct excerpt *excerpt_add(struct analysis *analysis);

/* Offers a rare mark to its own set instead. */
void excerpt_demote(struct excerpt *excerpt, struct kept_mark *kept);

#endif
