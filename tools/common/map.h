/* A hash table from numbers to values of one size, which it holds in place. */
#ifndef LTTCTF_COMMON_MAP_H
#define LTTCTF_COMMON_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As { 0 } it holds pointers. A value's address lasts until the next addition or removal. */
struct map {
	size_t extra_words; /* of a value, beyond its first */
	uint64_t *slots;
	size_t capacity;
	size_t count;
};

#define MAP_OF(type) ((struct map){ .extra_words = (sizeof(type) - 1) / sizeof(uint64_t) })

/* Returns NULL if the key is absent. */
void *map_find(const struct map *map, uint64_t key);

/* Adds a zeroed value if the key is absent. */
void *map_get(struct map *map, uint64_t key) __attribute__((returns_nonnull));

void map_remove(struct map *map, void *value);

/* The value after this one, or the first after NULL, in no order. */
void *map_next(const struct map *map, const void *value);
uint64_t map_key(const void *value);

#define MAP_FOR_EACH(value, map) for ((value) = NULL; ((value) = map_next(map, value));)

/* Leaves it empty. */
void map_free(struct map *map);

#endif
