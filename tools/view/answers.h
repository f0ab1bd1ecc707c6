/* The answers to the questions of html/source.js. Times are the trace's own. */
#ifndef LTTCTF_VIEW_ANSWERS_H
#define LTTCTF_VIEW_ANSWERS_H

#include "tools/analysis/exports/page-data.h"
#include "tools/view/index.h"

struct window {
	int64_t from;
	int64_t to;
	uint64_t pixels;
	size_t first_lane; /* counted from 0 */
	size_t last_lane;
};

/* Marks that are too close to tell apart at this width are given as one. */
void answer_marks(struct page *page, struct mark_index *index, const struct window *window);

/* What each stack and each path of spans weighs in this time. */
void answer_weights(struct page *page, struct mark_index *index, int64_t from, int64_t to);

#define MAX_TERMS 63

enum search_mode { SEARCH_NEXT, SEARCH_PREVIOUS, SEARCH_LONGEST, SEARCH_AT };

/* html/search.js explains it. */
struct query {
	enum search_mode mode;
	int64_t place[4];
	const char *terms[MAX_TERMS];
	size_t count;
};

/* From mark-search.c. */
void answer_search(struct page *page, struct mark_index *index, const struct query *query);

#endif
