/* A hash table from bytes to values. Values never move, and are listed in the order of adding. */
#ifndef LTTCTF_COMMON_DICTIONARY_H
#define LTTCTF_COMMON_DICTIONARY_H

#include <string.h>

#include "tools/common/arena.h"
#include "tools/common/map.h"

/* Starts as { 0 }. */
struct dictionary {
	struct arena arena;
	struct map chains;
	void **values;
	size_t count;
	size_t capacity;
};

/* Returns NULL if the key is absent. */
void *dictionary_find(const struct dictionary *dictionary, const void *key, size_t length);

/* Adds a zeroed value if the key is absent. */
void *dictionary_get(struct dictionary *dictionary, const void *key, size_t length,
		     size_t value_size) __attribute__((returns_nonnull));

/* The same two calls, for a key made of several numbers or KEY()s of pointers. */
#define DICTIONARY_FIND(dictionary, ...) dictionary_find(dictionary, KEY_WORDS(__VA_ARGS__))
#define DICTIONARY_GET(dictionary, type, ...) \
	((type *)dictionary_get(dictionary, KEY_WORDS(__VA_ARGS__), sizeof(type)))
#define KEY_WORDS(...) (uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ })
#define KEY(pointer) ((uintptr_t)(pointer))

/* The dictionary's copy of a value's key, with a terminator. */
const char *dictionary_key(const void *value);

/* How many values were added before it. */
size_t dictionary_index(const void *value);

/* A copy of the text that is the same for equal texts. */
static inline const char *dictionary_intern(struct dictionary *dictionary, const char *text,
					    size_t length)
{
	return dictionary_key(dictionary_get(dictionary, text, length, 0));
}

/* The result differs from run to run, so never store it. */
uint64_t dictionary_hash(const void *key, size_t length);

void dictionary_free(struct dictionary *dictionary);

#endif
