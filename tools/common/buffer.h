/* Bytes that grow. A buffer starts as { 0 }, and its owner frees `data`. */
#ifndef LTTCTF_COMMON_BUFFER_H
#define LTTCTF_COMMON_BUFFER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "tools/common/alloc.h"

/* Room after the last byte, for code that loads and stores whole words. */
#define BUFFER_SLACK 32

struct buffer {
	char *data;
	size_t size;
	size_t capacity;
};

/* Makes room for `more` bytes and BUFFER_SLACK, and returns where they go. The size stays. */
static inline char *buffer_reserve(struct buffer *buffer, size_t more)
{
	size_t wanted = buffer->size + more + BUFFER_SLACK;

	if (__builtin_expect(wanted > buffer->capacity, 0))
		buffer->data = xgrow(buffer->data, &buffer->capacity, wanted, 1);
	if (!buffer->data)
		__builtin_unreachable();
	return buffer->data + buffer->size;
}

static inline __attribute__((always_inline)) void buffer_add(struct buffer *buffer,
							     const void *data, size_t size)
{
	char *to = buffer_reserve(buffer, size);

	buffer->size += size;
	memcpy(to, data, size);
}

/* Faster for a few bytes. BUFFER_SLACK bytes must be readable at `data`, whatever the size. */
static inline void buffer_add_short(struct buffer *buffer, const void *data, size_t size)
{
	char *to = buffer_reserve(buffer, size);

	buffer->size += size;
	memcpy(to, data, BUFFER_SLACK);
	if (size > BUFFER_SLACK)
		memcpy(to, data, size);
}

static inline __attribute__((always_inline)) void buffer_add_text(struct buffer *buffer,
								  const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

static inline void buffer_add_byte(struct buffer *buffer, char byte)
{
	buffer_add(buffer, &byte, 1);
}

#endif
