#include "tools/common/dictionary.h"

#include "tools/common/alloc.h"

/* Entries whose keys have the same hash form a chain. The value follows the entry. */
struct entry {
	struct entry *next;
	const char *key;
	size_t length;
	size_t index;
};

/*
 * Keys come from untrusted traces. The seed is an address, which differs from run to run, and the
 * high half of each product is kept, so that keys which collide cannot be prepared beforehand.
 */
uint64_t dictionary_hash(const void *key, size_t length)
{
	uint64_t hash = (uintptr_t)dictionary_hash + length;

	for (size_t at = 0; at < length; at += sizeof(hash)) {
		uint64_t word = 0;
		__uint128_t product;

		if (length - at >= sizeof(word))
			memcpy(&word, (const char *)key + at, sizeof(word));
		else
			memcpy(&word, (const char *)key + at, length - at);
		product = (__uint128_t)(hash ^ word) * UINT64_C(0xff51afd7ed558ccd);
		hash = (uint64_t)product ^ (uint64_t)(product >> 64);
	}
	return hash;
}

static void *search_chain(struct entry *entry, const void *key, size_t length)
{
	while (entry && (entry->length != length || memcmp(entry->key, key, length) != 0))
		entry = entry->next;
	return entry ? entry + 1 : NULL;
}

void *dictionary_find(const struct dictionary *dictionary, const void *key, size_t length)
{
	struct entry **chain = map_find(&dictionary->chains, dictionary_hash(key, length));

	return chain ? search_chain(*chain, key, length) : NULL;
}

void *dictionary_get(struct dictionary *dictionary, const void *key, size_t length,
		     size_t value_size)
{
	struct entry **chain = map_get(&dictionary->chains, dictionary_hash(key, length));
	void *value = search_chain(*chain, key, length);
	struct entry *entry;

	if (value)
		return value;
	entry = arena_alloc(&dictionary->arena, sizeof(*entry) + value_size);
	*entry = (struct entry){ *chain, arena_text(&dictionary->arena, key, length), length,
				 dictionary->count };
	*chain = entry;
	dictionary->values = xgrow(dictionary->values, &dictionary->capacity, dictionary->count + 1,
				   sizeof(void *));
	dictionary->values[dictionary->count++] = entry + 1;
	return entry + 1;
}

const char *dictionary_key(const void *value)
{
	return ((const struct entry *)value)[-1].key;
}

size_t dictionary_index(const void *value)
{
	return ((const struct entry *)value)[-1].index;
}

void dictionary_free(struct dictionary *dictionary)
{
	arena_free(&dictionary->arena);
	map_free(&dictionary->chains);
	free(dictionary->values);
	*dictionary = (struct dictionary){ 0 };
}
