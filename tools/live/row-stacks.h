/* The stacks behind one row of a view, from the sets of traces that the feed still has. */
#ifndef LTTCTF_LIVE_ROW_STACKS_H
#define LTTCTF_LIVE_ROW_STACKS_H

#include "tools/live/figures.h"

/* Adds a `heading` and its `frame`s for each of the heaviest. All are printable. */
void row_stacks_add(struct pairs *lines, const struct feed *feed, const struct view *view,
		    const struct live_row *row);

#endif
