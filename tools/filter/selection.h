/* Which events of a trace the user wants: by pattern, by filter and by time. */
#ifndef LTTCTF_FILTER_SELECTION_H
#define LTTCTF_FILTER_SELECTION_H

#include "tools/common/pattern.h"
#include "tools/filter/class-cache.h"
#include "tools/filter/span-filter.h"

/* Starts as { 0 }, which takes everything, and must not move. */
struct selection {
	struct pattern_list patterns;
	struct filter filter;
	bool finds_overlaps; /* for selection_overlaps() */
	bool takes_all;
	struct request_budget *request_budget; /* or NULL; for all who pair its events */
	struct class_cache classes;
	struct span_filter spans;
};

/* Says what is misspelled or can never hold. Returns false if a misspelling lets nothing match. */
bool selection_check(struct selection *selection, const struct ctf_trace_set *set);

/*
 * A message to free if the pattern includes no event of the traces, or else NULL. It ends with the
 * nearest name, or failing that with `advice`, which may be NULL.
 */
char *selection_pattern_problem(const struct pattern *pattern, const struct ctf_trace_set *set,
				const char *advice);

/* Whether the patterns take this class. */
bool selection_wants(const struct selection *selection, const struct ctf_event_class *class);

struct wanted_spans {
	bool exist;
	bool have_ids;
	bool are_filtered_at_end;
};

/* What the traces declare of the spans that the patterns take. */
struct wanted_spans selection_wanted_spans(const struct selection *selection,
					   const struct ctf_trace_set *set);

const struct filtered_class *selection_class_of(struct selection *selection,
						const struct ctf_item *item);

/* Whether the patterns and the filter take this single event, whatever its time. */
static inline bool selection_matches(struct selection *selection, const struct ctf_item *event)
{
	return selection_class_of(selection, event)->is_wanted &&
	       filter_matches(&selection->filter, event, NULL);
}

bool selection_decide(struct selection *selection, const struct ctf_item *item);

/*
 * Give it every item in order. It takes each loss and fault that is in the range. Without
 * selection_look_ahead() it takes all times, and only the end of a span whose beginning does not
 * match.
 */
static inline bool selection_takes(struct selection *selection, const struct ctf_item *item)
{
	return selection->takes_all || selection_decide(selection, item);
}

/* Whether this is the beginning of a span that does not nest with the others of its thread. */
static inline bool selection_overlaps(struct selection *selection, const struct ctf_item *event)
{
	return marks_have(&selection->spans.overlapping, event);
}

/* Forgets the items given so far. Call it before reading again or changing the patterns. */
void selection_restart(struct selection *selection);
void selection_free(struct selection *selection);

#endif
