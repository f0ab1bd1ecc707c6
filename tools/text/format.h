/* Appends numbers and text to a buffer, faster than printf() can. */
#ifndef LTTCTF_TEXT_FORMAT_H
#define LTTCTF_TEXT_FORMAT_H

#include "tools/common/buffer.h"
#include "tools/ctf/model/value.h"
#include "tools/text/digits.h"
#include "tools/common/arena.h"

static inline void format_unsigned(struct buffer *out, uint64_t number)
{
	char *start = buffer_reserve(out, DIGITS_MAX_SIZE);
	size_t size = out->size;

	out->size = size + (digits_put_unsigned(start, number) - start);
}

static inline void format_signed(struct buffer *out, int64_t number)
{
	char *start = buffer_reserve(out, DIGITS_MAX_SIZE);
	size_t size = out->size;

	out->size = size + (digits_put_signed(start, number) - start);
}

/* As C writes it in base 2, 8 or 16. */
void format_in_base(struct buffer *out, uint64_t number, unsigned int base);

/* The bits of an integer wider than 64, in hexadecimal. */
void format_wide(struct buffer *out, const struct ctf_value *integer);

/* Digits enough to read it back; or nan, inf or -inf. */
void format_real(struct buffer *out, const struct ctf_value *number);
void format_double(struct buffer *out, double real, bool is_single);

/* 612 ns, 48.8 us, 1.20 s */
void format_duration(struct buffer *out, uint64_t ns);

/*
 * These add no quotes, but escape them. For a terminal, what is unprintable is escaped as in C. In
 * JSON, bytes that are not UTF-8 become U+FFFD. Three bytes after the text must be readable, or
 * else the first must be null.
 */
void format_for_terminal(struct buffer *out, const char *text, size_t length);
void format_for_json(struct buffer *out, const char *text, size_t length);

/* With its quotes. */
void format_json_string(struct buffer *out, const char *text);

/* Adds the text as quote_for_terminal() gives it, which leaves quotes and backslashes alone. */
void format_printable(struct buffer *out, const char *text);

/* Moves the text to the arena, with a terminator and with slack for buffer_add_short(). */
const char *format_move_to(struct arena *arena, struct buffer *text);

#endif
