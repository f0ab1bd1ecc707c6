/* An ordered list of names with values: options as typed, a request, a reply, a saved session. */
#ifndef LTTCTF_COMMON_PAIRS_H
#define LTTCTF_COMMON_PAIRS_H

#include <stdbool.h>
#include <stdint.h>

#include "tools/common/buffer.h"

struct pair {
	char *name;
	char *value;
};

/* Starts as { 0 }, and owns its texts. */
struct pairs {
	struct pair *items;
	size_t count;
	size_t capacity;
};

#define FOR_EACH_PAIR(item, list)                     \
	for (const struct pair *item = (list)->items; \
	     (item) && (item) < (list)->items + (list)->count; (item)++)

void pairs_add(struct pairs *pairs, const char *name, const char *value);
void pairs_add_number(struct pairs *pairs, const char *name, uint64_t number);
void pairs_add_all(struct pairs *pairs, const struct pairs *more);

/* The list keeps and frees the value. */
void pairs_adopt(struct pairs *pairs, const char *name, char *value);

void pairs_remove(struct pairs *pairs, const char *name);
void pairs_free(struct pairs *pairs);

/* These give the value of the last pair with that name, or NULL and 0 if there is none. */
const char *pairs_find(const struct pairs *pairs, const char *name);
uint64_t pairs_number(const struct pairs *pairs, const char *name);

/* A view of the pairs from `first` up to the next of the same name. */
struct pairs pairs_section(const struct pairs *pairs, const struct pair *first);

/* The encoding is each name and value with its terminator. Decoding refuses anything else. */
void pairs_encode(const struct pairs *pairs, struct buffer *out);
bool pairs_decode(struct pairs *pairs, const char *bytes, size_t size);

static inline bool pair_is(const struct pair *pair, const char *name)
{
	return strcmp(pair->name, name) == 0;
}

#endif
