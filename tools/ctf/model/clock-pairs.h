/*
 * Corrections to a trace's clock, which CTF can only give one frequency and one offset. They are in
 * a dot file, which other readers ignore. doc/reference/format.md has its form.
 */
#ifndef LTTCTF_CTF_MODEL_CLOCK_PAIRS_H
#define LTTCTF_CTF_MODEL_CLOCK_PAIRS_H

#include "tools/common/buffer.h"
#include "tools/ctf/model/types.h"

#define CTF_CLOCK_PAIRS_NAME ".clock"
#define CTF_PACE_SHIFT 32

/* One moment by the trace's clock and by the wall clock. It applies until the next pair. */
struct ctf_clock_pair {
	uint64_t ticks;
	int64_t ns;
	uint64_t pace; /* the nanoseconds that 2^32 ticks take from then on */
};

/* In order of ticks, and so of time. */
struct ctf_clock_pairs {
	struct ctf_clock_pair *items;
	size_t count;
};

/* Adds the pair's stored form. A file holds any number of those, in any order. */
void ctf_clock_pair_encode(const struct ctf_clock_pair *pair, struct buffer *out);

/* Skips damaged pairs. The caller frees the items. */
struct ctf_clock_pairs ctf_clock_pairs_decode(const char *bytes, size_t size);

/* How many pairs are no later than `ticks`. The last of them is in force. */
size_t ctf_clock_pairs_until(const struct ctf_clock_pairs *pairs, uint64_t ticks);

/* For ticks that are no earlier than the pair. */
static inline __int128_t ctf_clock_pair_to_ns(const struct ctf_clock_pair *pair, uint64_t ticks)
{
	return pair->ns +
	       (__int128_t)((__uint128_t)(ticks - pair->ticks) * pair->pace >> CTF_PACE_SHIFT);
}

/*
 * Nanoseconds since the epoch, which never decrease as the ticks grow. Before the first pair, the
 * metadata's clock applies. `hint` starts as 0, and saves a search when ticks come in order.
 */
int64_t ctf_clock_pairs_to_ns(const struct ctf_clock_pairs *pairs, const struct ctf_clock *clock,
			      uint64_t ticks, size_t *hint);

#endif
