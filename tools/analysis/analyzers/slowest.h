/* Keeps the slowest spans, calls, stalls and replies, with their causes. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_SLOWEST_H
#define LTTCTF_ANALYSIS_ANALYZERS_SLOWEST_H

#include "tools/analysis/analyzers/stages.h"

#define MAX_SLOWEST 100
/* How many segments are added between two rounds of summaries. Up to twice as many are kept. */
#define HISTORY_LIMIT (1 << 18)
/* The steps that one explanation may take in following locks, conditions and pipes. */
#define FULL_ALLOWANCE (8 * HISTORY_LIMIT)

enum subject_type { SUBJECT_SPAN, SUBJECT_STALL, SUBJECT_REPLY };

struct subject {
	enum subject_type type;
	struct history *history;
	int64_t begin;
	int64_t end;
	const char *name; /* of a span, or a reply's peer */
	const struct stack *stack;
	char *fields_text; /* NULL unless it is a span */
	char *fields_json;
	struct segment wait; /* the first part of a reply, in which it had not come */
	bool is_finished;
	bool began_earlier; /* than the trace or the range shows */
	bool has_overlapped;
	bool is_request; /* so `history` is of the thread that began it */
	bool crosses_gap;
	struct history *ender; /* of a request that has ended */
	struct stages stages;
	struct cause_tree tree; /* empty until it has been explained */
};

/* The slowest comes first. */
struct ranking {
	struct subject *items;
	size_t count;
	uint64_t seen;
};

enum {
	RANKING_SPANS, /* the program's own */
	RANKING_CALLS, /* of libc, if the user has selected some */
	RANKING_REPLIES,
	RANKING_SERVER_STALLS,
	RANKING_OTHER_STALLS,
	RANKINGS
};

struct slowest {
	struct analysis *analysis;
	struct histories *histories;
	struct ranking rankings[RANKINGS];
	struct map stages; /* of the open requests */
	uint64_t reused_keys;
	int64_t last_round; /* its time, or 0 */
	bool is_finished;
};

extern const struct analyzer slowest_analyzer;

/* Call it when the analysis has ended. It completes the rankings. */
void slowest_finish(struct slowest *slowest);

void slowest_explain(struct slowest *slowest, struct subject *subject);

#endif
