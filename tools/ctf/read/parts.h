/* Which part of each chunk some traces hold, when `convert` has made some of them. */
#ifndef LTTCTF_CTF_READ_PARTS_H
#define LTTCTF_CTF_READ_PARTS_H

#include "tools/ctf/read/merge.h"

/* Traces together hold every event that is in any of their parts. The texts last as long as it. */
struct ctf_part {
	const char *chunk; /* which of which session; empty if that is not known */
	struct ctf_range range;
	const char *patterns; /* a line for each -e that its events passed; empty for all events */
};

/* These add to a dictionary of struct ctf_part. A trace that is no copy is one whole part. */
void ctf_parts_add_trace(struct dictionary *parts, const struct ctf_trace *trace);
void ctf_parts_add_set(struct dictionary *parts, const struct ctf_trace_set *set);

/* Adds the facts of a copy that takes this range and these patterns from the parts. */
void ctf_parts_describe_copy(struct buffer *out, const struct dictionary *parts,
			     struct ctf_range range, const char *patterns);

/* Returns as much of the range as lies between the cuts that made these traces. */
struct ctf_range ctf_parts_limit_range(const struct ctf_trace_set *set, struct ctf_range range);

#endif
