#include "tools/common/pairs.h"

#include <inttypes.h>

void pairs_adopt(struct pairs *pairs, const char *name, char *value)
{
	pairs->items = xgrow(pairs->items, &pairs->capacity, pairs->count + 1, sizeof(struct pair));
	pairs->items[pairs->count].name = xstrdup(name);
	pairs->items[pairs->count++].value = value;
}

void pairs_add(struct pairs *pairs, const char *name, const char *value)
{
	pairs_adopt(pairs, name, xstrdup(value));
}

void pairs_add_number(struct pairs *pairs, const char *name, uint64_t number)
{
	pairs_adopt(pairs, name, xformat("%" PRIu64, number));
}

void pairs_add_all(struct pairs *pairs, const struct pairs *more)
{
	FOR_EACH_PAIR(pair, more)
		pairs_add(pairs, pair->name, pair->value);
}

void pairs_remove(struct pairs *pairs, const char *name)
{
	size_t kept = 0;

	for (size_t i = 0; i < pairs->count; i++) {
		struct pair pair = pairs->items[i];

		if (pair_is(&pair, name)) {
			free(pair.name);
			free(pair.value);
		} else {
			pairs->items[kept++] = pair;
		}
	}
	pairs->count = kept;
}

void pairs_free(struct pairs *pairs)
{
	FOR_EACH_PAIR(pair, pairs) {
		free(pair->name);
		free(pair->value);
	}
	free(pairs->items);
	*pairs = (struct pairs){ 0 };
}

const char *pairs_find(const struct pairs *pairs, const char *name)
{
	const char *value = NULL;

	FOR_EACH_PAIR(pair, pairs) {
		if (pair_is(pair, name))
			value = pair->value;
	}
	return value;
}

uint64_t pairs_number(const struct pairs *pairs, const char *name)
{
	return strtoull(pairs_find(pairs, name) ?: "0", NULL, 10);
}

struct pairs pairs_section(const struct pairs *pairs, const struct pair *first)
{
	const struct pair *end = first + 1;

	while (end < pairs->items + pairs->count && !pair_is(end, first->name))
		end++;
	return (struct pairs){ .items = (struct pair *)first, .count = (size_t)(end - first) };
}

void pairs_encode(const struct pairs *pairs, struct buffer *out)
{
	FOR_EACH_PAIR(pair, pairs) {
		buffer_add(out, pair->name, strlen(pair->name) + 1);
		buffer_add(out, pair->value, strlen(pair->value) + 1);
	}
}

bool pairs_decode(struct pairs *pairs, const char *bytes, size_t size)
{
	if (size && bytes[size - 1])
		return false;
	for (size_t at = 0; at < size;) {
		const char *name = bytes + at;

		at += strlen(name) + 1;
		if (at == size)
			return false;
		pairs_add(pairs, name, bytes + at);
		at += strlen(bytes + at) + 1;
	}
	return true;
}
