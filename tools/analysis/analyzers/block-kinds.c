#include "tools/analysis/analyzers/block-kinds.h"

struct block_kinds block_kinds_of(const struct ctf_scan *scan)
{
	static const char letters[] = BLOCK_KIND_LETTERS;
	struct block_kinds kinds = { 0 };
	size_t capacity = 0;

	for (size_t i = 0; i < scan->heap_count; i++) {
		char *at = (char *)scan->heaps[i];

		for (uint64_t address = 0; *at; at++) {
			const char *letter;

			address += strtoull(at, &at, 16);
			letter = memchr(letters, *at, BLOCK_KIND_COUNT);
			if (!letter)
				return (struct block_kinds){ .steps = kinds.steps };
			/* A fact may be stored twice. */
			if (kinds.count && address <= kinds.steps[kinds.count - 1].address)
				continue;
			kinds.steps = xgrow(kinds.steps, &capacity, kinds.count + 1,
					    sizeof(*kinds.steps));
			kinds.steps[kinds.count++] =
				(struct kind_step){ address, letter - letters };
		}
	}
	return kinds;
}

enum block_kind block_kind_at(const struct block_kinds *kinds, uint64_t address)
{
	size_t low = 0;

	for (size_t high = kinds->count; low < high;) {
		size_t middle = (low + high) / 2;

		if (kinds->steps[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? kinds->steps[low - 1].kind : BLOCK_UNKNOWN;
}

const char *block_kind_name(enum block_kind kind)
{
	static const char *const names[] = { "lost", "indirect", "possible", "unknown",
					     "reachable" };

	return names[kind];
}
