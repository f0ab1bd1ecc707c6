/* Some traces of a feed, which are freed together. See feed.h. */
#ifndef LTTCTF_LIVE_FEED_SET_H
#define LTTCTF_LIVE_FEED_SET_H

#include "tools/analysis/pass/processes.h"

struct feed_set {
	struct feed_set *next; /* a later one */
	struct ctf_trace_set traces;
	struct selection selection;
	size_t open_count; /* of those traces */
	struct arena arena;
	struct buffer metadata; /* pointers to that of the traces which have ended */
	/* The listener's open_set() sets these two. */
	void *state;
	struct symbols *symbols;
};

#endif
