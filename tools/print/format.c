#include "tools/print/format.h"

#include <float.h>
#include <math.h>

#include "tools/common/quote.h"

#define MOST_DIGITS 20

static const char hex_digits[] = "0123456789abcdef";

static const uint64_t powers_of_ten[MOST_DIGITS] = {
	1,
	10,
	100,
	1000,
	10000,
	100000,
	1000000,
	10000000,
	100000000,
	1000000000,
	10000000000,
	100000000000,
	1000000000000,
	10000000000000,
	100000000000000,
	1000000000000000,
	10000000000000000,
	100000000000000000,
	1000000000000000000,
	10000000000000000000U,
};

void format_digits(struct buffer *out, uint64_t number, unsigned int width)
{
#define TENS(tens) \
	tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
	static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
		TENS("6") TENS("7") TENS("8") TENS("9");
	char *digits = buffer_reserve(out, width);

	out->size += width;
	for (; width >= 2; number /= 100)
		memcpy(digits + (width -= 2), pairs + number % 100 * 2, 2);
	if (width)
		*digits = (char)('0' + number % 10);
}

void format_unsigned(struct buffer *out, uint64_t number)
{
	/* 1233 / 4096 is just under log10(2). */
	unsigned int width = (64 - __builtin_clzll(number | 1)) * 1233 >> 12;

	format_digits(out, number, width + ((number | 1) >= powers_of_ten[width]));
}

void format_signed(struct buffer *out, int64_t number)
{
	if (number < 0)
		buffer_add_byte(out, '-');
	format_unsigned(out, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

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

/* Most numbers in traces are short decimals, which need none of printf()'s labour. */
static bool format_short_real(struct buffer *out, double real)
{
	unsigned int places = 6;
	uint64_t scaled = fabs(real) < 1e9 ? (uint64_t)(fabs(real) * 1e6 + 0.5) : 0;

	if ((double)scaled / 1e6 != fabs(real))
		return false;
	if (signbit(real))
		buffer_add_byte(out, '-');
	format_unsigned(out, scaled / powers_of_ten[places]);
	buffer_add_byte(out, '.');
	for (scaled %= powers_of_ten[places]; places > 1 && scaled % 10 == 0; places--)
		scaled /= 10;
	format_digits(out, scaled, places);
	return true;
}

void format_real(struct buffer *out, const struct ctf_value *number)
{
	bool is_single = ctf_number_size(number->type) == 32 &&
			 number->type->floating.mantissa_bits == FLT_MANT_DIG;
	double real = ctf_value_double(number);
	char text[32];

	if (format_short_real(out, real))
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

void format_duration(struct buffer *out, uint64_t ns)
{
	static const char units[][4] = { " ns", " us", " ms", " s" };
	unsigned int unit = (ns >= 1000) + (ns >= 1000000) + (ns >= 1000000000);
	uint64_t whole = ns / powers_of_ten[3 * unit];
	unsigned int places = unit ? (whole < 10) + (whole < 100) : 0;

	format_unsigned(out, whole);
	if (places) {
		buffer_add_byte(out, '.');
		format_digits(out, ns / powers_of_ten[3 * unit - places], places);
	}
	buffer_add_text(out, units[unit]);
}

static char *escape_byte(char *to, unsigned char byte, bool for_json)
{
	static const char specials[] = "\"\\\n\r\t";
	const char *special = byte ? strchr(specials, byte) : NULL;

	*to++ = '\\';
	if (special) {
		*to = "\"\\nrt"[special - specials];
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
			to = mempcpy(to, text, printable);
			text += printable;
		} else if (for_json && byte == 0xc2 && end - text > 1 && (text[1] & 0xe0) == 0x80) {
			/* A C1 control, which is sound UTF-8. */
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
