#include "tools/ctf/model/stored.h"

#include "tools/ctf/model/bits.h"

#define REPLACEMENT_CHARACTER 0xfffd
#define LAST_CHARACTER 0x10ffff
#define HIGH_SURROGATES 0xd800
#define LOW_SURROGATES 0xdc00
#define SURROGATE_BITS 10

uint64_t ctf_reverse_bits(uint64_t bits, unsigned int size)
{
	bits = __builtin_bswap64(bits);
	bits = (bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f);
	bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
	bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
	return bits >> (64 - size);
}

void ctf_reverse_wide(char *to, const char *from, unsigned int at, unsigned int size,
		      bool is_big_endian)
{
	memset(to, 0, size / 8 + sizeof(uint64_t));
	for (unsigned int done = 0; done < size; done += 64) {
		unsigned int part = size - done < 64 ? size - done : 64;

		ctf_put_bits(
			to, size - done - part, part, is_big_endian,
			ctf_reverse_bits(ctf_get_bits(from, at + done, part, is_big_endian), part));
	}
}

ssize_t ctf_read_leb128(const char *bytes, size_t size, bool is_signed, uint64_t *number)
{
	*number = 0;
	for (size_t i = 0; i < size; i++) {
		uint64_t part = bytes[i] & 0x7f;
		size_t shift = 7 * i;

		if (shift < 64)
			*number |= part << shift;
		/* What lies beyond 64 bits may only repeat the sign. */
		if (shift >= 63 &&
		    part >> (shift == 63) !=
			    (is_signed && *number >> 63 ? 0x7fU >> (shift == 63) : 0))
			return -1;
		if (bytes[i] & 0x80)
			continue;
		if (is_signed && shift + 7 < 64)
			*number = ctf_extend_sign(*number, shift + 7);
		return (ssize_t)i + 1;
	}
	return 0;
}

static char *put_utf8(char *to, uint32_t character)
{
	int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

	*to++ = (char)((more ? 0xff80 >> more : 0) | character >> 6 * more);
	while (more--)
		*to++ = (char)(0x80 | (character >> 6 * more & 0x3f));
	return to;
}

static bool is_among(uint32_t unit, uint32_t surrogates)
{
	return (unit - surrogates) >> SURROGATE_BITS == 0;
}

/* iconv() would load modules, and stop at the first unit that is no character. */
size_t ctf_wide_text_to_utf8(const struct ctf_type *type, const char *bytes, size_t size, char *to)
{
	bool is_big_endian = ctf_is_big_endian(type);
	unsigned int bits = type->stored.size;
	char *end = to;

	for (size_t at = 0; at < 8 * size; at += bits) {
		uint32_t unit = ctf_get_bits(bytes, at, bits, is_big_endian);
		uint32_t next = bits == 16 && at + bits < 8 * size ?
					ctf_get_bits(bytes, at + bits, bits, is_big_endian) :
					0;

		if (is_among(unit, HIGH_SURROGATES) && is_among(next, LOW_SURROGATES)) {
			unit = 0x10000 + ((unit - HIGH_SURROGATES) << SURROGATE_BITS) + next -
			       LOW_SURROGATES;
			at += bits;
		} else if (is_among(unit, HIGH_SURROGATES) || is_among(unit, LOW_SURROGATES) ||
			   unit > LAST_CHARACTER) {
			unit = REPLACEMENT_CHARACTER;
		}
		end = put_utf8(end, unit);
	}
	*end = '\0';
	return end - to;
}
