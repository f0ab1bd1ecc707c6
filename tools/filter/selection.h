/* Which events of a trace the user wants: by pattern and by filter. */
#ifndef LTTCTF_FILTER_SELECTION_H
#define LTTCTF_FILTER_SELECTION_H

#include "tools/common/pattern.h"
#include "tools/filter/class-cache.h"
#include "tools/filter/match.h"
#include "tools/spans/pairer.h"

/* Starts as { 0 }, which takes everything. */
struct selection {
	struct pattern_list patterns;
	struct filter filter;
	struct class_cache classes;
	struct span_pairer pairer;
};

/* Says what is misspelled. Returns false if for that reason nothing could match. */
bool selection_check(const struct selection *selection, const struct ctf_trace_set *set);

/*
 * A message to free if the pattern includes no event of the traces, or else NULL. It ends with the
 * nearest name, or failing that with `advice`, which may be NULL.
 */
char *selection_pattern_problem(const struct pattern *pattern, const struct ctf_trace_set *set,
				const char *advice);

/* Whether the patterns take this class. */
bool selection_wants(const struct selection *selection, const struct ctf_event_class *class);

/* Give it every item in order. It takes all but unwanted events; an end follows its beginning. */
bool selection_takes(struct selection *selection, const struct ctf_item *item);

/* Forgets the items given so far. Call it before reading again or changing the patterns. */
void selection_restart(struct selection *selection);
void selection_free(struct selection *selection);

#endif
