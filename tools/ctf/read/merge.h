/* Reads all streams of a set of traces in the order of time. Faults in metadata come first. */
#ifndef LTTCTF_CTF_READ_MERGE_H
#define LTTCTF_CTF_READ_MERGE_H

#include "tools/ctf/read/stream.h"

/* Nanoseconds since the epoch. Both ends are included. A loss across the end gets that time. */
struct ctf_range {
	int64_t begin;
	int64_t end;
};

#define CTF_ALL_TIME ((struct ctf_range){ INT64_MIN, INT64_MAX })

struct ctf_merge {
	const struct ctf_trace_set *set;
	struct ctf_range range;
	struct ctf_pool pool;
	struct ctf_stream *streams;
	struct ctf_stream **heap; /* the earliest first */
	size_t count;
	size_t capacity; /* of the heap, for ctf_merge_add() */
	size_t next_trace; /* the next to be checked for a fault in its metadata */
	bool top_was_returned;
	uint64_t bytes_finished;
	struct ctf_item item;
};

/* The set must outlive the merge, which must not move. */
void ctf_merge_start(struct ctf_merge *merge, const struct ctf_trace_set *set,
		     struct ctf_range range);
void ctf_merge_free(struct ctf_merge *merge);

/* Returns NULL at the end. */
const struct ctf_item *ctf_merge_next(struct ctf_merge *merge);

/*
 * For streams that grow, which the caller owns. The merge starts as { 0 }. Add each stream, take
 * the items up to a value of their common clock until NULL, and repeat that when more has come.
 */
void ctf_merge_add(struct ctf_merge *merge, struct ctf_stream *stream, uint64_t until);
const struct ctf_item *ctf_merge_next_until(struct ctf_merge *merge, uint64_t until);

/* How many of the set's stream bytes have been read. */
uint64_t ctf_merge_progress(const struct ctf_merge *merge);

/* The time of the set's first event, or 0 if it has none. */
int64_t ctf_first_time(const struct ctf_trace_set *set);

#endif
