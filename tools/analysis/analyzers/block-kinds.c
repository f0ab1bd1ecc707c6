#include "tools/analysis/analyzers/block-kinds.h"

/* `*at` is at the link's letter, and is moved to its sign. Returns false if it has none. */
static bool read_link(struct block_kinds *kinds, size_t *capacity, uint64_t from, char **at)
{
	uint64_t distance = strtoull(*at + 1, at, 16);

	if (**at != '+' && **at != '-')
		return false;
	if (kinds->link_count && from < kinds->links[kinds->link_count - 1].from)
		return true;
	kinds->links = xgrow(kinds->links, capacity, kinds->link_count + 1, sizeof(*kinds->links));
	kinds->links[kinds->link_count++] =
		(struct block_link){ from, **at == '+' ? from + distance : from - distance };
	return true;
}

struct block_kinds block_kinds_of(const struct ctf_scan *scan)
{
	static const char letters[] = BLOCK_KIND_LETTERS;
	struct block_kinds kinds = { 0 };
	size_t capacity = 0, link_capacity = 0;

	for (size_t i = 0; i < scan->heap_count; i++) {
		char *at = (char *)scan->heaps[i];

		for (uint64_t address = 0; *at; at++) {
			const char *letter;

			address += strtoull(at, &at, 16);
			letter = memchr(letters, *at, BLOCK_KIND_COUNT);
			if (*at == BLOCK_LINK_LETTER &&
			    read_link(&kinds, &link_capacity, address, &at))
				continue;
			if (!letter) {
				block_kinds_free(&kinds);
				return kinds;
			}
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

void block_kinds_free(struct block_kinds *kinds)
{
	free(kinds->steps);
	free(kinds->links);
	*kinds = (struct block_kinds){ 0 };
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

void block_kinds_spread(const struct block_kinds *kinds, struct map *values)
{
	const struct block_link *end = kinds->links + kinds->link_count;
	/* Each is the first link of a block, which is added once. */
	const struct block_link **pending = xcalloc(kinds->link_count, sizeof(void *));
	struct map first_links = { 0 };
	size_t count = 0;

	for (const struct block_link *link = kinds->links; link < end; link++) {
		if (link > kinds->links && link->from == link[-1].from)
			continue;
		*(const struct block_link **)map_get(&first_links, link->from) = link;
		if (map_find(values, link->from))
			pending[count++] = link;
	}
	while (count) {
		const struct block_link *first = pending[--count];
		void *value = *(void **)map_find(values, first->from);

		for (const struct block_link *link = first; link < end && link->from == first->from;
		     link++) {
			const struct block_link **next = map_find(&first_links, link->to);

			if (map_find(values, link->to))
				continue;
			*(void **)map_get(values, link->to) = value;
			if (next)
				pending[count++] = *next;
		}
	}
	map_free(&first_links);
	free(pending);
}

const char *block_kind_name(enum block_kind kind)
{
	static const char *const names[] = { "lost", "indirect", "possible", "unknown",
					     "reachable" };

	return names[kind];
}
