/* For otlp.c: the ids that put a span in a trace and under its parent. */
#ifndef LTTCTF_ANALYSIS_EXPORTS_OTLP_IDS_H
#define LTTCTF_ANALYSIS_EXPORTS_OTLP_IDS_H

#include "tools/analysis/pass/analyzer.h"

/* What a span passes on to those inside it is its trace and `span`. */
struct otlp_ids {
	__uint128_t trace;
	uint64_t span; /* its parent's, if it is left out itself */
	uint64_t parent; /* or 0 */
	bool is_in_request; /* or in a trace that a field has named */
};

/* Starts as { 0 }. */
struct otlp_family {
	struct map open; /* struct otlp_ids *, by the number in a span's slot */
	uint64_t spans;
	uint64_t bad_ids; /* fields that should have held an id */
};

/* Time off the processor is no operation of the program's. */
static inline bool otlp_has_span(const struct span_state *span)
{
	return span->is_counted && !span->head.is_outside;
}

void otlp_ids_begin(struct otlp_family *family, const struct analysis *analysis,
		    struct span_state *span);

/* Returns the ids of a span that has ended, and forgets them. */
struct otlp_ids otlp_ids_end(struct otlp_family *family, const struct span_state *span);

void otlp_family_free(struct otlp_family *family);

#endif
