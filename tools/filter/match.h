/* Evaluates a filter on a decoded event. One for which the result is unknown does not match. */
#ifndef LTTCTF_FILTER_MATCH_H
#define LTTCTF_FILTER_MATCH_H

#include "tools/ctf/read/stream.h"
#include "tools/filter/filter.h"

bool filter_matches(const struct filter *filter, const struct ctf_item *event);

/*
 * A message to free if the filter names a field that no event of these traces has, or else NULL. It
 * ends with the nearest name, or failing that with `advice`, which may be NULL.
 */
char *filter_field_problem(const struct filter *filter, const struct ctf_trace_set *set,
			   const char *advice);

#endif
