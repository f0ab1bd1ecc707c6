/*
 * Adds up what a thread did in some time, and follows each wait to what the awaited thread did.
 * Old parts of a history can be replaced by such sums, which keeps memory bounded.
 */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_CAUSES_H
#define LTTCTF_ANALYSIS_ANALYZERS_CAUSES_H

#include "tools/analysis/analyzers/history.h"

/* How many waits are followed in a row. */
#define MAX_CAUSE_DEPTH 16
/* The most places at which a summary is divided. */
#define MAX_MARKS 8

enum cause_role {
	/* A part of its parent's time. Under running it is a sample, and under runnable a call. */
	CAUSE_PART,
	CAUSE_CHILD, /* the same, spent waiting for the thread or process `who` */
	CAUSE_HOLDER, /* says for how much of its parent's time `who` was awaited */
};

struct cause {
	uint32_t parent; /* an index below its own */
	uint8_t role;
	uint8_t depth;
	bool has_several; /* locks */
	const struct activity *activity;
	struct history *who;
	uint64_t ns;
	uint64_t running_ns;
	/* A cause with several activities or stacks shows those of its longest piece. */
	uint64_t longest_ns;
	const struct stack *stack;
};

/* Flags for what a tree cannot tell exactly. */
enum {
	CAUSES_PRORATED = 1, /* it needed a part of a summary */
	CAUSES_UNFOLLOWED = 2, /* its builder ran out of steps */
};

/* The first is the root. A cause's parts may add up to less than it, or by rounding to more. */
struct cause_tree {
	struct cause *causes;
	size_t count;
	unsigned int doubts;
};

/* Starts with its first three members. */
struct cause_builder {
	struct histories *histories;
	/* Waits that many threads may have on one are not followed after this many steps. */
	uint64_t allowance;
	bool follows_only_work; /* and neither children nor idle waits */

	struct cause_tree tree;
	size_t capacity;
	struct dictionary indexes;
	struct dictionary shares;
	const struct history *path[MAX_CAUSE_DEPTH + 1];
};

void causes_add(struct cause_builder *builder, const struct history *history, int64_t begin,
		int64_t end);

/* Counts all this time as a wait of the thread, whatever it did, or with NULL of a request. */
void causes_add_wait(struct cause_builder *builder, const struct history *history,
		     struct segment wait);

/* The caller frees `causes`. The builder can then make another tree. */
struct cause_tree causes_finish(struct cause_builder *builder);

/*
 * Sums up a history until `end`, apart between the marks, which are in order. The result takes
 * effect with summaries_replace(), which must wait until all the histories have been summed up.
 */
struct summary *summaries_make(struct cause_builder *builder, const struct history *history,
			       const int64_t *marks, size_t mark_count, int64_t end);
void summaries_replace(struct history *history, struct summary *summaries);

#endif
