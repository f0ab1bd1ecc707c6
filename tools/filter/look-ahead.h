/* A first pass over some traces, so that a selection can take whole spans in the second. */
#ifndef LTTCTF_FILTER_LOOK_AHEAD_H
#define LTTCTF_FILTER_LOOK_AHEAD_H

#include "tools/filter/selection.h"

/*
 * Reads the traces only if it must. Returns the range for the second pass: this one, widened to the
 * spans that cross it.
 */
struct ctf_range selection_look_ahead(struct selection *selection, const struct ctf_trace_set *set,
				      struct ctf_range range);

#endif
