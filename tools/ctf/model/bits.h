/* Integers at any bit position, in either byte order (section 4.1.5). The host is little-endian. */
#ifndef LTTCTF_CTF_MODEL_BITS_H
#define LTTCTF_CTF_MODEL_BITS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "tools/common/buffer.h"

/* These load and store whole words, so a buffer needs this many bytes after its last bit. */
#define CTF_SLACK BUFFER_SLACK

static inline uint64_t ctf_load_word(const void *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

/* `size` is from 1 to 64, here and below. */
static inline uint64_t ctf_mask(unsigned int size)
{
	return UINT64_MAX >> (64 - size) % 64;
}

static inline uint64_t ctf_extend_sign(uint64_t bits, unsigned int size)
{
	return (uint64_t)((int64_t)(bits << (64 - size)) >> (64 - size));
}

static inline uint64_t ctf_get_bits(const char *bytes, uint64_t at, unsigned int size,
				    bool is_big_endian)
{
	const char *first = bytes + at / 8;
	uint64_t ninth = (unsigned char)first[8];
	uint64_t word = ctf_load_word(first);
	unsigned int shift = at % 8;

	if (is_big_endian)
		return (__builtin_bswap64(word) << shift | ninth >> (8 - shift)) >> (64 - size);
	return (word >> shift | ninth << 1 << (63 - shift)) & ctf_mask(size);
}

static inline void ctf_put_bits(char *bytes, uint64_t at, unsigned int size, bool is_big_endian,
				uint64_t value)
{
	char *first = bytes + at / 8;
	unsigned int shift = at % 8;
	uint64_t word = ctf_load_word(first);

	if (shift + size > 64) {
		unsigned int rest = shift + size - 64;

		ctf_put_bits(first + 8, 0, rest, is_big_endian,
			     is_big_endian ? value : value >> (size - rest));
		size -= rest;
		value >>= is_big_endian ? rest : 0;
	}
	if (is_big_endian) {
		word = __builtin_bswap64(word);
		shift = 64 - shift - size;
	}
	word = (word & ~(ctf_mask(size) << shift)) | (value & ctf_mask(size)) << shift;
	if (is_big_endian)
		word = __builtin_bswap64(word);
	memcpy(first, &word, sizeof(word));
}

static inline int ctf_compare(uint64_t one, uint64_t other)
{
	return (one > other) - (one < other);
}

static inline bool bytes_are_zeros(const char *bytes, size_t size)
{
	return !size || (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* Like strnlen(), but the short text of most fields costs no call. */
static inline size_t ctf_text_length(const char *text, size_t max_length)
{
	const uint64_t ones = UINT64_MAX / 0xff;

	for (size_t at = 0; at < CTF_SLACK; at += sizeof(uint64_t)) {
		uint64_t word = ctf_load_word(text + at);
		uint64_t nulls = (word - ones) & ~word & ones << 7;

		if (nulls) {
			at += __builtin_ctzll(nulls) / 8;
			return at < max_length ? at : max_length;
		}
	}
	return strnlen(text, max_length);
}

/* A clock's next value, given its low bits, which have wrapped at most once (section 8). */
static inline uint64_t ctf_advance_clock(uint64_t clock, uint64_t low_bits, unsigned int size)
{
	return clock + ((low_bits - clock) & ctf_mask(size));
}

#endif
