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

	if (__builtin_expect(!buffer->data || wanted > buffer->capacity, 0))
		buffer->data = xgrow(buffer->data, &buffer->capacity, wanted, 1);
	return buffer->data + buffer->size;
}

static inline void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
	memcpy(buffer_reserve(buffer, size), data, size);
	buffer->size += size;
}

static inline void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

static inline void buffer_add_byte(struct buffer *buffer, char byte)
{
	buffer_add(buffer, &byte, 1);
}

#endif
