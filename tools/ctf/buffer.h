/* Bytes that grow. A buffer starts as { 0 }, and its owner frees `data`. */
#ifndef LTTCTF_CTF_BUFFER_H
#define LTTCTF_CTF_BUFFER_H

#include "tools/common/alloc.h"
#include "tools/ctf/bits.h"

struct buffer {
	char *data;
	size_t size;
	size_t capacity;
};

/* Makes room for `more` bytes and CTF_SLACK, and returns where they go. The size stays. */
static inline char *buffer_reserve(struct buffer *buffer, size_t more)
{
	size_t wanted = buffer->size + more + CTF_SLACK;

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

/* Faster for a few bytes. CTF_SLACK bytes must be readable at `data`, whatever the size. */
static inline void buffer_add_short(struct buffer *buffer, const void *data, size_t size)
{
	char *to = buffer_reserve(buffer, size);

	buffer->size += size;
	memcpy(to, data, CTF_SLACK);
	if (size > CTF_SLACK)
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
