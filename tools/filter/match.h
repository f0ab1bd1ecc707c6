/* Evaluates a filter on a decoded event, which matches only if the result is true and not unknown.
 */
#ifndef LTTCTF_FILTER_MATCH_H
#define LTTCTF_FILTER_MATCH_H

#include "tools/ctf/stream.h"
#include "tools/filter/filter.h"

bool filter_matches(const struct filter *filter, const struct ctf_item *event);

/* The first field that the filter names and no event of these traces has, or NULL. */
const char *filter_unknown_field(const struct filter *filter, const struct ctf_trace_set *set);

#endif
