/* Decimal digits, eight at a time. Each function may scribble on 8 bytes past its last digit. */
#ifndef LTTCTF_TEXT_DIGITS_H
#define LTTCTF_TEXT_DIGITS_H

#include <stdint.h>
#include <string.h>

/* Room for any number, with its sign. */
#define DIGITS_MAX_SIZE 32
#define DIGITS_GROUP 100000000

/* One digit's value in each byte, the first lowest. The products divide every lane at once. */
static inline uint64_t digits_split(uint32_t group)
{
	uint64_t fours = group / 10000 | (uint64_t)(group % 10000) << 32;
	uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
	uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;

	return tens | (twos - 10 * tens) << 8;
}

static inline char *digits_store(char *to, uint64_t split, unsigned int skipped)
{
	uint64_t text = (split | 0x3030303030303030) >> 8 * skipped;

	memcpy(to, &text, sizeof(text));
	return to + sizeof(text) - skipped;
}

/* The last `width` digits, from 1 to 8, of a number under DIGITS_GROUP. */
static inline char *digits_put_fixed(char *to, uint32_t group, unsigned int width)
{
	return digits_store(to, digits_split(group), 8 - width);
}

static inline char *digits_put_group(char *to, uint32_t group)
{
	uint64_t split;

	if (group < 10) {
		*to = (char)('0' + group);
		return to + 1;
	}
	split = digits_split(group);
	return digits_store(to, split, __builtin_ctzll(split) / 8);
}

static inline char *digits_put_large(char *to, uint64_t number)
{
	uint64_t high = number / DIGITS_GROUP;

	if (high < DIGITS_GROUP)
		to = digits_put_group(to, high);
	else
		to = digits_put_fixed(digits_put_group(to, high / DIGITS_GROUP),
				      high % DIGITS_GROUP, 8);
	return digits_put_fixed(to, number % DIGITS_GROUP, 8);
}

static inline __attribute__((always_inline)) char *digits_put_unsigned(char *to, uint64_t number)
{
	return number < DIGITS_GROUP ? digits_put_group(to, number) : digits_put_large(to, number);
}

static inline char *digits_put_signed(char *to, int64_t number)
{
	*to = '-';
	return digits_put_unsigned(to + (number < 0),
				   number < 0 ? -(uint64_t)number : (uint64_t)number);
}

#endif
