#include "tools/symbols/same-lines.h"

static const void *first_with_key(struct dictionary *known, struct buffer *key, const void *item)
{
	const void **first = dictionary_get(known, key->data, key->size, sizeof(*first));

	free(key->data);
	return *first ? *first : (*first = item);
}

static void add_name(struct buffer *key, const char *name)
{
	buffer_add_text(key, name ? name : "");
	buffer_add_byte(key, '\0');
}

static const struct location *find_first_location(struct same_lines *known,
						  struct location *location)
{
	struct buffer key = { 0 };
	size_t count;
	const struct frame *frames = location_frames(location, &count);

	if (!frames[0].line)
		return location;
	buffer_add(&key, &(uintptr_t){ KEY(location->module) }, sizeof(uintptr_t));
	for (size_t i = 0; i < count; i++) {
		add_name(&key, frames[i].function);
		add_name(&key, frames[i].file);
		buffer_add(&key, &frames[i].line, sizeof(frames[i].line));
	}
	return first_with_key(&known->locations, &key, location);
}

const struct stack *same_lines_first(struct same_lines *known, const struct stack *stack)
{
	struct buffer key = { 0 };

	if (!stack)
		return NULL;
	buffer_add_byte(&key, stack->is_truncated);
	for (size_t i = 0; i < stack->count; i++) {
		uintptr_t *first = map_get(&known->first_locations, KEY(stack->locations[i]));

		if (!*first)
			*first = KEY(find_first_location(known, stack->locations[i]));
		buffer_add(&key, first, sizeof(*first));
	}
	return first_with_key(&known->stacks, &key, stack);
}

void same_lines_free(struct same_lines *known)
{
	map_free(&known->first_locations);
	dictionary_free(&known->locations);
	dictionary_free(&known->stacks);
}
