/* Builds short strings where snprintf() is not safe. Overflow cuts the text and is noted. */
#ifndef LTTCTF_SHARED_STRING_BUILDER_H
#define LTTCTF_SHARED_STRING_BUILDER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct lttctf_text {
	char *next;
	char *last;
	bool cut;
};

static inline struct lttctf_text lttctf_text_in(char *buffer, size_t size)
{
	buffer[0] = '\0';
	return (struct lttctf_text){ .next = buffer, .last = buffer + size - 1 };
}

static inline void lttctf_text_add(struct lttctf_text *text, const char *string)
{
	while (*string && text->next < text->last)
		*text->next++ = *string++;
	*text->next = '\0';
	text->cut |= *string != '\0';
}

static inline void lttctf_text_add_number(struct lttctf_text *text, uint64_t number,
					  unsigned int base)
{
	char digits[24] = "";
	char *first = digits + sizeof(digits) - 1;

	do {
		*--first = "0123456789abcdef"[number % base];
		number /= base;
	} while (number);
	lttctf_text_add(text, first);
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
