/* Turns a trace into the marks of a timeline, each in its lane, and hands them to a sink. */
#ifndef LTTCTF_ANALYSIS_EXPORTS_TIMELINE_H
#define LTTCTF_ANALYSIS_EXPORTS_TIMELINE_H

#include "tools/analysis/analyzers/heap.h"
#include "tools/analysis/analyzers/thread-period.h"
#include "tools/analysis/pass/fields.h"

enum lane_kind { LANE_HEAP, LANE_THREAD, LANE_REQUESTS, LANE_COUNTER };

struct lane {
	enum lane_kind kind;
	const struct thread *thread; /* or the first that had such a mark; NULL for the heap */
	const struct label *label; /* of requests or a counter */
	uint64_t marks;
	uint32_t rows;
	uint64_t busy_rows; /* a bit for each that has an open request */
	struct thread_period period; /* the latest, which may yet grow */
	size_t number; /* for the page: counted from 1, or 0 if it is left out */
	void *of_sink;
};

/* html/data.js has the same list. */
enum mark_kind {
	MARK_SPAN,
	MARK_UNFINISHED,
	MARK_EVENT,
	MARK_LOSS,
	MARK_STATE,
	MARK_SAMPLE,
	MARK_LEVEL,
};

/* A span's name, under those of the spans around it. Equal ones have one address. */
struct span_path {
	const struct span_path *parent;
	const char *name;
};

/* What many marks have in common. It has no padding, so its bytes can be a key. */
struct mark_type {
	struct lane *lane;
	const char *name; /* this and the other pointers may be NULL */
	const struct stack *stack;
	const struct span_path *path;
	struct lock *lock;
	const struct lane *holder; /* whom it waited for longest */
	uint32_t row; /* 0 is the strip of states, samples and losses */
	uint16_t kind;
	uint16_t is_lock_wait;
};

struct mark {
	struct mark_type type;
	int64_t time;
	uint64_t duration;
	uint64_t request; /* see struct span_state */
	uint64_t held_after; /* for how long it had waited when the holder's turn began */
	double level; /* or the size of a loss */
	const char *fields; /* or NULL; see timeline_describe() */
};

struct timeline {
	struct analysis *analysis;
	/* The mark lasts only for the call. */
	void (*sink)(struct timeline *timeline, struct mark *mark);
	void *context;
	struct dictionary lanes;

	const struct heaps *heaps;
	const struct histories *histories;
	struct dictionary paths;
	uint64_t live_bytes;
	const struct field_list *undescribed;
	struct buffer text;
};

/* The caller sets the sink before the analysis starts. */
struct timeline *timeline_add(struct analysis *analysis);

/* For a sink that wants the mark's fields, which take time to put in words. */
void timeline_describe(struct timeline *timeline, struct mark *mark, size_t max_length);

/* The caller frees it. */
char *lane_name(const struct analysis *analysis, const struct lane *lane);

#endif
