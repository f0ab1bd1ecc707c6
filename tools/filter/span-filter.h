/*
 * Applies a filter and a time range to whole spans. A span is selected if it overlaps the range,
 * and the filter holds of its beginning or of both halves together. That may be known only at its
 * end, so a first pass can mark the halves that a second would otherwise pass over.
 */
#ifndef LTTCTF_FILTER_SPAN_FILTER_H
#define LTTCTF_FILTER_SPAN_FILTER_H

#include "tools/ctf/read/merge.h"
#include "tools/filter/marks.h"
#include "tools/filter/match.h"
#include "tools/spans/pairer.h"

struct filtered_class {
	bool is_wanted; /* by the patterns */
	struct span_class span;
	const void *span_name;
};

struct span_filter {
	const struct filter *filter;
	bool reads_ends; /* the filter may hold of an end, though not of its beginning */
	struct ctf_range range;
	struct span_pairer pairer;
	struct request_budget *request_budget;

	bool is_marking;
	bool marks_overlaps;
	size_t awaited; /* the open spans that may yet be selected */
	struct map image_ends; /* times, by image; set it before the pairer is freed */
	struct marks selected;
	struct marks overlapping; /* the beginnings of spans that do not nest */
	struct ctf_range extent; /* the range, widened to all that is marked */
};

static inline bool span_filter_covers(const struct span_filter *spans, int64_t time)
{
	return time >= spans->range.begin && time <= spans->range.end;
}

/* It must not move. */
void span_filter_start(struct span_filter *spans, const struct filter *filter, bool reads_ends,
		       struct ctf_range range);

/* Give it every event in order. Returns whether the filter holds of it, or of a span that it ends.
 */
bool span_filter_add(struct span_filter *spans, const struct filtered_class *class,
		     const struct ctf_item *event);

void span_filter_free(struct span_filter *spans);

#endif
