#include "tools/analysis/map.h"

#include <string.h>

#include "tools/common/alloc.h"

/* A slot is a disguised key and a value. The key whose disguise is 0 marks a free one. */
#define DISGUISE UINT64_C(0xdeadfa11c0ffee01)
#define FIRST_CAPACITY 8

static inline size_t words_of(const struct map *map)
{
	return map->extra_words + 2;
}

static inline uint64_t *slot_at(const struct map *map, size_t index)
{
	return map->slots + (index & (map->capacity - 1)) * words_of(map);
}

static inline size_t home_of(const struct map *map, uint64_t stored)
{
	return stored * UINT64_C(0x9e3779b97f4a7c15) >> (__builtin_clzll(map->capacity) + 1);
}

static inline uint64_t *probe(const struct map *map, uint64_t stored)
{
	for (size_t at = home_of(map, stored);; at++) {
		uint64_t *slot = slot_at(map, at);

		if (*slot == stored || !*slot)
			return slot;
	}
}

void *map_find(const struct map *map, uint64_t key)
{
	uint64_t *slot = map->count ? probe(map, key ^ DISGUISE) : NULL;

	return slot && *slot ? slot + 1 : NULL;
}

static void grow(struct map *map)
{
	struct map old = *map;

	map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
	map->slots = xcalloc(map->capacity, words_of(map) * sizeof(uint64_t));
	for (size_t i = 0; i < old.capacity; i++) {
		const uint64_t *slot = slot_at(&old, i);

		if (*slot)
			memcpy(probe(map, *slot), slot, words_of(map) * sizeof(uint64_t));
	}
	free(old.slots);
}

void *map_get(struct map *map, uint64_t key)
{
	uint64_t *slot;

	if (map->count * 8 >= map->capacity * 5)
		grow(map);
	slot = probe(map, key ^ DISGUISE);
	if (!*slot) {
		*slot = key ^ DISGUISE;
		map->count += *slot != 0;
		memset(slot + 1, 0, (words_of(map) - 1) * sizeof(uint64_t));
	}
	return slot + 1;
}

/* Later entries move back into the hole, so that no search ends early. */
void map_remove(struct map *map, void *value)
{
	uint64_t *hole = (uint64_t *)value - 1;
	size_t at = (size_t)(hole - map->slots) / words_of(map);
	size_t distance = 1;

	map->count -= *hole != 0;
	for (uint64_t *slot; *(slot = slot_at(map, ++at)); distance++) {
		if (((at - home_of(map, *slot)) & (map->capacity - 1)) < distance)
			continue;
		memcpy(hole, slot, words_of(map) * sizeof(uint64_t));
		hole = slot;
		distance = 0;
	}
	*hole = 0;
}

void *map_next(const struct map *map, const void *value)
{
	size_t at = value ? (size_t)((const uint64_t *)value - map->slots) / words_of(map) + 1 : 0;

	for (; at < map->capacity; at++) {
		if (*slot_at(map, at))
			return slot_at(map, at) + 1;
	}
	return NULL;
}

uint64_t map_key(const void *value)
{
	return ((const uint64_t *)value)[-1] ^ DISGUISE;
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){ .extra_words = map->extra_words };
}
