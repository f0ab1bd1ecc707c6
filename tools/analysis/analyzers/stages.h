/* For slowest.c: the stages of each open request, and how they divide its time. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_STAGES_H
#define LTTCTF_ANALYSIS_ANALYZERS_STAGES_H

#include "tools/analysis/analyzers/causes.h"

#define MAX_STAGES 4096

/* Each segment has the thread that ran it as `other`. They may overlap, and are in no order. */
struct stages {
	struct track track;
	bool are_shared; /* with a request of another name that had the same key */
};

/* Counts a stage for each open request that has its key. `all` holds struct stages, by request. */
void stages_add(struct map *all, struct histories *histories, const struct span_state *stage,
		int64_t end);

/* Removes those of a request that has ended. The caller frees the track's items. */
struct stages stages_take(struct map *all, const struct span_state *request);

/* Adds those that were still open when it ended, as one that ends the request is. */
void stages_add_open(struct stages *stages, struct histories *histories,
		     const struct span_state *request, int64_t end);

/*
 * Divides a request's time into stages and the waits between them. Of stages that overlap, the one
 * that began last has the time. `ender` is the thread that ended the request, or NULL.
 */
void stages_explain(struct stages *stages, struct cause_builder *builder, int64_t begin,
		    int64_t end, struct history *ender);

#endif
