/* Zeroed memory that is freed all at once. An arena starts as { 0 }. */
#ifndef LTTCTF_COMMON_ARENA_H
#define LTTCTF_COMMON_ARENA_H

#include <stddef.h>

struct arena {
	struct arena_block *blocks;
	size_t room; /* in the first block */
};

void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *data, size_t size)
	__attribute__((returns_nonnull));

/* A copy with a terminator. */
char *arena_text(struct arena *arena, const char *text, size_t length)
	__attribute__((returns_nonnull));

/* Returns NULL for NULL. */
char *arena_strdup(struct arena *arena, const char *text);

/* Returns the array with room for one more item. Only this function may have allocated it. */
void *arena_extend(struct arena *arena, const void *array, size_t count, size_t item_size)
	__attribute__((returns_nonnull));

void arena_free(struct arena *arena);

#endif
