/* Builds strings where snprintf() is not safe. Overflow cuts the text, and sets `truncated`. */
#ifndef LTTCTF_SHARED_STRING_BUILDER_H
#define LTTCTF_SHARED_STRING_BUILDER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct lttctf_string_builder {
	char *next;
	char *last;
	bool truncated;
};

static inline struct lttctf_string_builder lttctf_string_start(char *buffer, size_t size)
{
	buffer[0] = '\0';
	return (struct lttctf_string_builder){ .next = buffer, .last = buffer + size - 1 };
}

static inline void lttctf_string_add(struct lttctf_string_builder *text, const char *string)
{
	while (*string && text->next < text->last)
		*text->next++ = *string++;
	*text->next = '\0';
	text->truncated |= *string != '\0';
}

static inline void lttctf_string_add_number(struct lttctf_string_builder *text, uint64_t number,
					    unsigned int base)
{
	char digits[24] = "";
	char *first = digits + sizeof(digits) - 1;

	do {
		*--first = "0123456789abcdef"[number % base];
		number /= base;
	} while (number);
	lttctf_string_add(text, first);
}

/* For output of unknown size: a first pass, with no `start`, only measures it. */
struct lttctf_output {
	char *start;
	size_t size;
};

static inline void lttctf_output_add(struct lttctf_output *output, const void *data, size_t size)
{
	if (output->start)
		memcpy(output->start + output->size, data, size);
	output->size += size;
}

#endif
