#include "tools/common/arena.h"

#include <stdint.h>
#include <string.h>

#include "tools/common/alloc.h"

/* Small, since thousands of traces may be open with an arena each. */
#define FIRST_BLOCK_SIZE 512
#define BLOCK_SIZE 2048

struct arena_block {
	struct arena_block *next;
	uint64_t data[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
	struct arena_block *block;

	size = (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
	if (arena->blocks && size > arena->room && size > BLOCK_SIZE / 4) {
		block = xcalloc(1, sizeof(*block) + size);
		block->next = arena->blocks->next;
		arena->blocks->next = block;
		return block->data;
	}
	if (!arena->blocks || size > arena->room) {
		size_t default_size = arena->blocks ? BLOCK_SIZE : FIRST_BLOCK_SIZE;

		arena->room = size > default_size ? size : default_size;
		block = xcalloc(1, sizeof(*block) + arena->room);
		block->next = arena->blocks;
		arena->blocks = block;
	}
	arena->room -= size;
	return (char *)arena->blocks->data + arena->room;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_alloc(arena, size);

	return size ? memcpy(copy, data, size) : copy;
}

char *arena_text(struct arena *arena, const char *text, size_t length)
{
	return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return text ? arena_text(arena, text, strlen(text)) : NULL;
}

void *arena_extend(struct arena *arena, const void *array, size_t count, size_t item_size)
{
	/* The capacity is the next power of two, so it need not be stored. */
	if (!count)
		return arena_alloc(arena, 2 * item_size);
	if (count == 1 || count & (count - 1))
		return (void *)array;
	return memcpy(arena_alloc(arena, 2 * count * item_size), array, count * item_size);
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->next;
		free(block);
	}
}
