/* Evaluates a filter on a decoded event. One for which the result is unknown does not match. */
#ifndef LTTCTF_FILTER_MATCH_H
#define LTTCTF_FILTER_MATCH_H

#include "tools/ctf/read/stream.h"
#include "tools/filter/filter.h"

/* What the end of a span knows beyond its own fields. */
struct filter_span {
	struct ctf_value fields; /* of the beginning */
	int64_t duration;
};

/* `span` may be NULL. */
bool filter_matches(const struct filter *filter, const struct ctf_item *event,
		    const struct filter_span *span);

#endif
