#include "tools/text/format.h"

#include <float.h>
#include <math.h>

#include "tools/common/quote.h"

static const char hex_digits[] = "0123456789abcdef";

void format_in_base(struct buffer *out, uint64_t number, unsigned int base)
{
	unsigned int shift = __builtin_ctz(base);
	unsigned int width = (63 - __builtin_clzll(number | 1)) / shift + 1;
	char *digits = buffer_reserve(out, width + 2);

	if (number)
		*digits++ = '0';
	if (number && base != 8)
		*digits++ = base == 16 ? 'x' : 'b';
	out->size = digits + width - out->data;
	for (; width; number >>= shift)
		digits[--width] = hex_digits[number & (base - 1)];
}

void format_wide(struct buffer *out, const struct ctf_value *integer)
{
	unsigned int size = ctf_number_size(integer->type);
	bool has_started = false;

	buffer_add_text(out, "0x");
	for (unsigned int digit = (size + 3) / 4; digit--;) {
		uint64_t bits = ctf_value_bits(integer, 4 * digit,
					       size - 4 * digit < 4 ? size - 4 * digit : 4);

		has_started |= bits || !digit;
		if (has_started)
			buffer_add_byte(out, hex_digits[bits]);
	}
}

/*
 * Steele and White's method, for magnitudes that need no exponent: digits are taken until the
 * rest is under half the distance to the next number of this precision.
 */
static bool format_plain_real(struct buffer *out, double real, int precision)
{
	uint64_t bits = ctf_load_word(&real);
	int point = DBL_MAX_EXP + DBL_MANT_DIG - (int)(bits >> (DBL_MANT_DIG - 1) & 0x7ff);
	uint64_t fraction = bits & ctf_mask(DBL_MANT_DIG - 1);
	/* In quarters of a double's last place. Numbers are denser below a power of two. */
	__uint128_t rest = real == 0 ? 0 : (fraction | UINT64_C(1) << (DBL_MANT_DIG - 1)) << 2;
	__uint128_t margin = (fraction ? 2 : 1) * (UINT64_C(1) << (DBL_MANT_DIG - precision));
	__uint128_t one;
	char *to;

	if (real == 0)
		point = DBL_MANT_DIG;
	else if (!(fabs(real) >= 1e-4 && fabs(real) < (double)(UINT64_C(1) << precision)))
		return false;
	one = (__uint128_t)1 << point;
	to = buffer_reserve(out, 2 * DIGITS_MAX_SIZE);
	*to = '-';
	to = digits_put_unsigned(to + (bits >> 63), (uint64_t)(rest >> point));
	*to++ = '.';
	rest &= one - 1;
	do {
		rest *= 10;
		margin *= 10;
		*to++ = (char)('0' + (int)(rest >> point));
		rest &= one - 1;
	} while (rest >= margin && one - rest >= margin);
	to[-1] += rest > one - rest;
	out->size = to - out->data;
	return true;
}

void format_double(struct buffer *out, double real, bool is_single)
{
	char text[DBL_MAX_10_EXP + 32]; /* gcc -O1 cannot tell that %g is shorter */

	if (format_plain_real(out, real, is_single ? FLT_MANT_DIG : DBL_MANT_DIG))
		return;
	for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, isnan(real) ? fabs(real) : real);
		if ((is_single ? strtof(text, NULL) : strtod(text, NULL)) == real)
			break;
	}
	buffer_add_text(out, text);
	if (!strpbrk(text, ".en"))
		buffer_add_text(out, ".0");
}

void format_real(struct buffer *out, const struct ctf_value *number)
{
	format_double(out, ctf_value_double(number),
		      ctf_number_size(number->type) == 32 &&
			      number->type->floating.mantissa_bits == FLT_MANT_DIG);
}

void format_duration(struct buffer *out, uint64_t ns)
{
	static const char units[][4] = { " ns", " us", " ms", " s" };
	unsigned int unit = 0;
	uint64_t thousandths = 0;

	for (; unit < 3 && ns >= 1000; unit++, ns /= 1000)
		thousandths = ns % 1000;
	format_unsigned(out, ns);
	if (unit && ns < 100) {
		buffer_add_byte(out, '.');
		digits_put_fixed(buffer_reserve(out, 3), thousandths, 3);
		out->size += ns < 10 ? 2 : 1;
	}
	buffer_add_text(out, units[unit]);
}

static char *escape_byte(char *to, unsigned char byte, bool for_json)
{
	static const char letters[0x80] = {
		['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'
	};

	*to++ = '\\';
	if (byte < sizeof(letters) && letters[byte]) {
		*to = letters[byte];
		return to + 1;
	}
	if (for_json && byte >= 0xa0)
		return stpcpy(to, "ufffd");
	to = stpcpy(to, for_json ? "u00" : "x");
	*to++ = hex_digits[byte >> 4];
	*to++ = hex_digits[byte & 0xf];
	return to;
}

static inline void escape(struct buffer *out, const char *text, size_t length, bool for_json)
{
	char *to = buffer_reserve(out, length * strlen("\\ufffd"));

	for (const char *end = text + length; text < end;) {
		unsigned char byte = *text;
		size_t printable;

		if (__builtin_expect(byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\',
				     1)) {
			*to++ = *text++;
			continue;
		}
		printable = byte >= 0x80 ? printable_length(text) : 0;
		if (printable && printable <= (size_t)(end - text)) {
			while (printable--)
				*to++ = *text++;
		} else if (for_json && byte == 0xc2 && end - text > 1 && (text[1] & 0xe0) == 0x80) {
			/* A C1 control, which is valid UTF-8. */
			to = escape_byte(to, text[1], true);
			text += 2;
		} else {
			to = escape_byte(to, for_json && byte >= 0x80 ? 0xff : byte, for_json);
			text++;
		}
	}
	out->size = to - out->data;
}

void format_for_terminal(struct buffer *out, const char *text, size_t length)
{
	escape(out, text, length, false);
}

void format_for_json(struct buffer *out, const char *text, size_t length)
{
	escape(out, text, length, true);
}

void format_json_string(struct buffer *out, const char *text)
{
	buffer_add_byte(out, '"');
	format_for_json(out, text, strlen(text));
	buffer_add_byte(out, '"');
}

void format_printable(struct buffer *out, const char *text)
{
	char *safe = quote_for_terminal(text);

	buffer_add_text(out, safe);
	free(safe);
}

const char *format_move_to(struct arena *arena, struct buffer *text)
{
	const char *copy;

	*buffer_reserve(text, 1) = '\0';
	copy = arena_copy(arena, text->data, text->size + BUFFER_SLACK);
	free(text->data);
	text->data = NULL;
	return copy;
}
