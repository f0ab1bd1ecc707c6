#include "tools/ctf/model/clock-pairs.h"

#include <endian.h>

#include "tools/ctf/model/bits.h"

#define PAIR_VERSION 1
#define FNV_OFFSET UINT32_C(0x811c9dc5)
#define FNV_PRIME UINT32_C(0x01000193)

struct stored_pair {
	uint64_t ticks;
	uint64_t ns;
	uint64_t pace;
	uint32_t version;
	uint32_t hash;
};

static uint32_t hash_of(const struct stored_pair *stored)
{
	uint32_t hash = FNV_OFFSET;

	for (size_t i = 0; i < offsetof(struct stored_pair, hash); i++)
		hash = (hash ^ ((const uint8_t *)stored)[i]) * FNV_PRIME;
	return htole32(hash);
}

void ctf_clock_pair_encode(const struct ctf_clock_pair *pair, struct buffer *out)
{
	struct stored_pair stored = { htole64(pair->ticks), htole64(pair->ns), htole64(pair->pace),
				      .version = htole32(PAIR_VERSION) };

	stored.hash = hash_of(&stored);
	buffer_add(out, &stored, sizeof(stored));
}

static int compare_pairs(const void *one, const void *other)
{
	return ctf_compare(((const struct ctf_clock_pair *)one)->ticks,
			   ((const struct ctf_clock_pair *)other)->ticks);
}

struct ctf_clock_pairs ctf_clock_pairs_decode(const char *bytes, size_t size)
{
	struct stored_pair stored;
	struct ctf_clock_pairs pairs = { xcalloc(size / sizeof(stored) + 1, sizeof(*pairs.items)),
					 0 };

	for (size_t at = 0; size - at >= sizeof(stored); at += sizeof(stored)) {
		memcpy(&stored, bytes + at, sizeof(stored));
		if (le32toh(stored.version) == PAIR_VERSION && stored.hash == hash_of(&stored))
			pairs.items[pairs.count++] =
				(struct ctf_clock_pair){ le64toh(stored.ticks),
							 (int64_t)le64toh(stored.ns),
							 le64toh(stored.pace) };
	}
	qsort(pairs.items, pairs.count, sizeof(*pairs.items), compare_pairs);
	for (size_t i = 1; i < pairs.count; i++) {
		if (pairs.items[i].ns < pairs.items[i - 1].ns)
			pairs.items[i].ns = pairs.items[i - 1].ns;
	}
	return pairs;
}

size_t ctf_clock_pairs_until(const struct ctf_clock_pairs *pairs, uint64_t ticks)
{
	size_t high = pairs->count;
	size_t low = 0;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (pairs->items[middle].ticks <= ticks)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

int64_t ctf_clock_pairs_to_ns(const struct ctf_clock_pairs *pairs, const struct ctf_clock *clock,
			      uint64_t ticks, size_t *hint)
{
	const struct ctf_clock_pair *items = pairs->items;
	size_t until = *hint;
	int64_t latest;
	__int128_t ns;

	if ((until && items[until - 1].ticks > ticks) ||
	    (until < pairs->count && items[until].ticks <= ticks))
		until = *hint = ctf_clock_pairs_until(pairs, ticks);
	latest = until < pairs->count ? items[until].ns : INT64_MAX;
	ns = until ? ctf_clock_pair_to_ns(&items[until - 1], ticks) : ctf_clock_to_ns(clock, ticks);
	return ns < latest ? (int64_t)ns : latest;
}
