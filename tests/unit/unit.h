/* cmocka, and random choices that are the same in every run. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* SplitMix64. Any number is a good seed. */
static inline uint64_t random_bits(uint64_t *seed)
{
	uint64_t bits = *seed += UINT64_C(0x9e3779b97f4a7c15);

	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return bits ^ bits >> 31;
}

static inline uint64_t random_below(uint64_t *seed, uint64_t limit)
{
	return random_bits(seed) % limit;
}

/* Fills `text` with a string of any length that fits. */
static inline void random_text(uint64_t *seed, char *text, size_t size, const char *alphabet)
{
	size_t length = random_below(seed, size);

	for (size_t i = 0; i < length; i++)
		text[i] = alphabet[random_below(seed, strlen(alphabet))];
	text[length] = '\0';
}

#endif
