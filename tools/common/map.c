#include "tools/common/map.h"

#include <string.h>

#include "tools/common/alloc.h"

/* A slot holds key ^ KEY_MASK, then the value. 0 marks a free slot, so the key 0 is allowed. */
#define KEY_MASK UINT64_C(0xdeadfa11c0ffee01)
#define FIRST_CAPACITY 8

#define INLINE static inline __attribute__((always_inline))

/* Calls a function with the size of a slot, as a constant for the two sizes that must be fast. */
#define BY_SIZE(function, map, argument)                        \
	((map)->extra_words == 0 ? function(map, argument, 2) : \
	 (map)->extra_words == 1 ? function(map, argument, 3) : \
				   function(map, argument, (map)->extra_words + 2))

INLINE uint64_t *slot_at(const struct map *map, size_t index, size_t words)
{
	return map->slots + (index & (map->capacity - 1)) * words;
}

INLINE size_t home_index(const struct map *map, uint64_t stored)
{
	return stored * UINT64_C(0x9e3779b97f4a7c15) >> (__builtin_clzll(map->capacity) + 1);
}

INLINE uint64_t *probe(const struct map *map, uint64_t stored, size_t words)
{
	for (size_t at = home_index(map, stored);; at++) {
		uint64_t *slot = slot_at(map, at, words);

		if (*slot == stored || !*slot)
			return slot;
	}
}

void *map_find(const struct map *map, uint64_t key)
{
	uint64_t *slot = map->count ? BY_SIZE(probe, map, key ^ KEY_MASK) : NULL;

	return slot && *slot ? slot + 1 : NULL;
}

static __attribute__((noinline)) void grow(struct map *map)
{
	size_t words = map->extra_words + 2;
	struct map old = *map;

	map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
	map->slots = xcalloc(map->capacity, words * sizeof(uint64_t));
	for (size_t i = 0; i < old.capacity; i++) {
		const uint64_t *slot = slot_at(&old, i, words);

		if (*slot)
			memcpy(probe(map, *slot, words), slot, words * sizeof(uint64_t));
	}
	free(old.slots);
}

INLINE uint64_t *find_or_add(struct map *map, uint64_t stored, size_t words)
{
	uint64_t *slot = probe(map, stored, words);

	if (!*slot) {
		*slot = stored;
		map->count += stored != 0;
		memset(slot + 1, 0, (words - 1) * sizeof(uint64_t));
	}
	return slot;
}

void *map_get(struct map *map, uint64_t key)
{
	if (2 * map->count >= map->capacity)
		grow(map);
	return BY_SIZE(find_or_add, map, key ^ KEY_MASK) + 1;
}

/* Later entries move back into the hole, so that no search ends early. */
INLINE void remove_slot(struct map *map, uint64_t *hole, size_t words)
{
	size_t at = (size_t)(hole - map->slots) / words;
	size_t distance = 1;

	map->count -= *hole != 0;
	for (uint64_t *slot; *(slot = slot_at(map, ++at, words)); distance++) {
		if (((at - home_index(map, *slot)) & (map->capacity - 1)) < distance)
			continue;
		memcpy(hole, slot, words * sizeof(uint64_t));
		hole = slot;
		distance = 0;
	}
	*hole = 0;
}

void map_remove(struct map *map, void *value)
{
	BY_SIZE(remove_slot, map, (uint64_t *)value - 1);
}

void *map_next(const struct map *map, const void *value)
{
	size_t words = map->extra_words + 2;
	size_t at = value ? (size_t)((const uint64_t *)value - map->slots) / words + 1 : 0;

	for (; at < map->capacity; at++) {
		if (*slot_at(map, at, words))
			return slot_at(map, at, words) + 1;
	}
	return NULL;
}

uint64_t map_key(const void *value)
{
	return ((const uint64_t *)value)[-1] ^ KEY_MASK;
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){ .extra_words = map->extra_words };
}
