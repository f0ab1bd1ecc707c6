/* Compares a filter with the events that some traces declare, to find its mistakes. */
#ifndef LTTCTF_FILTER_CHECK_H
#define LTTCTF_FILTER_CHECK_H

#include "tools/filter/match.h"

/* Makes each bare name a field if the traces have one, or else a label if they have that. */
void filter_resolve_names(struct filter *filter, const struct ctf_trace_set *set);

/*
 * A message to free if the filter names a field that no event of these traces has, or else NULL. It
 * ends with the nearest name, or failing that with `advice`, which may be NULL.
 */
char *filter_field_problem(const struct filter *filter, const struct ctf_trace_set *set,
			   const char *advice);

/* Names each comparison that no value of its field could make true. */
void filter_say_impossible(const struct filter *filter, const struct ctf_trace_set *set);

#endif
