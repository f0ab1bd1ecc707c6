/* Every type, in C and in C++. types.expected and types.json-expected say how they read. */
#include <arpa/inet.h>
#include <errno.h>
#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <lttctf/tracepoint.h>

enum state { IDLE, BUSY, GONE = 7 };

#define STATE(name, value) LTTCTF_ENUM(name, value, IDLE, BUSY, GONE)
#define THROUGH_A_MACRO(...) TRACEPOINT(t, forwarded, __VA_ARGS__)

static void inferred(void)
{
	int8_t i8 = INT8_MIN;
	int16_t i16 = INT16_MIN;
	int32_t i32 = INT32_MIN;
	int64_t i64 = INT64_MIN;
	uint8_t u8 = UINT8_MAX;
	uint16_t u16 = UINT16_MAX;
	uint32_t u32 = UINT32_MAX;
	const volatile uint64_t u64 = UINT64_MAX;
	struct {
		unsigned int small : 3;
		int negative : 5;
	} bits = { 5, -9 };
	struct {
		char text[4];
		char after[4];
	} unterminated = { { 'a', 'b', 'c', 'd' }, "efg" };
	const char *absent = NULL;
	enum state state = GONE;

	TRACEPOINT(t, empty);
	TRACEPOINT(t, integers, i8, i16, i32, i64, u8, u16, u32, u64);
	TRACEPOINT(t, others, (yes, (bool)true), state, (small, bits.small),
		   (negative, bits.negative), (pointer, (void *)0xfedcba9876543210));
	TRACEPOINT(t, reals, (single, 0.25F), (twice, -1.5), (tenth, 0.1), (most, DBL_MAX));
	TRACEPOINT(t, strings, (literal, "héllo \"you\""), (none, ""), absent,
		   (unterminated, unterminated.text));
}

static void numbers(void)
{
	TRACEPOINT(t, bases, LTTCTF_HEX(hex, 0xbeefU), LTTCTF_OCT(oct, (uint16_t)0755),
		   LTTCTF_BIN(bin, (uint8_t)5), LTTCTF_HEX(address, (const char *)0x1234));
	TRACEPOINT(t, network, LTTCTF_NET(port, htons(8080)), LTTCTF_NET(host, htonl(0x7f000001)),
		   LTTCTF_NET(wide, (int64_t)__builtin_bswap64((uint64_t)-2)));
	TRACEPOINT(t, bits, LTTCTF_BITS(flag, 1U, 1), LTTCTF_BITS(minus, -3, 3),
		   LTTCTF_BITS(whole, UINT64_MAX - 1, 64), (byte, (uint8_t)9),
		   LTTCTF_BITS(last, 0x155U, 9));
	for (unsigned int value = 15; value <= 16; value++)
		TRACEPOINT(t, overflowing, LTTCTF_BITS(value, value, 4), LTTCTF_BITS(other, -1, 2));
}

static void lists(void)
{
	const int16_t shorts[] = { -1, 2, 300 };
	const double reals[] = { 0.5, -2 };
	const char *const words[] = { "one", NULL, "" };
	const void *bytes = "\x01\xff";
	const int *absent = NULL;

	TRACEPOINT(t, arrays, LTTCTF_ARRAY(shorts, shorts, sizeof(shorts) / sizeof(*shorts)),
		   LTTCTF_ARRAY(reals, reals, 2), LTTCTF_ARRAY(words, words, 3),
		   LTTCTF_ARRAY(absent, absent, 2));
	for (size_t count = 0; count <= 2; count += 2)
		TRACEPOINT(t, sequences, LTTCTF_SEQUENCE(shorts, shorts, count),
			   LTTCTF_SEQUENCE(words, words, count),
			   LTTCTF_SEQUENCE(bytes, bytes, count),
			   LTTCTF_SEQUENCE(absent, absent, count));
	TRACEPOINT(t, text, LTTCTF_TEXT(verb, "GET /index", 3), (verb_length, 77));
}

static void enumerations(void)
{
	const int codes[] = { 200, 404, -5, 1000 };

	TRACEPOINT(t, state, STATE(state, BUSY), LTTCTF_ENUM(error, ENOENT, EPERM, ENOENT));
	for (size_t i = 0; i < 4; i++)
		TRACEPOINT(t, ranges,
			   LTTCTF_ENUM(code, codes[i], (ok, 200), (not found, 400, 499),
				       (negative, INT32_MIN, -1)));
	TRACEPOINT(t, extremes, LTTCTF_ENUM(top, UINT64_MAX, (high, UINT64_MAX - 1, UINT64_MAX)),
		   LTTCTF_ENUM(bottom, INT64_MIN, (low, INT64_MIN, -4294967297)));
}

static void compounds(void)
{
	const uint8_t pair[] = { 1, 2 };
	int x = 1;
	int evaluated = 0;

	errno = 4;
	TRACEPOINT(t, nested,
		   LTTCTF_STRUCT(outer, x, errno, LTTCTF_BITS(bit, 1U, 1),
				 LTTCTF_STRUCT(inner, (x, "deep"), LTTCTF_SEQUENCE(pair, pair, 2))),
		   x);
	for (int kind = -1; kind <= 4; kind++)
		TRACEPOINT(t, variant,
			   LTTCTF_VARIANT(value, kind, (number, ++evaluated), (string, "text"),
					  LTTCTF_STRUCT(point, x, LTTCTF_ARRAY(pair, pair, 2)),
					  LTTCTF_VARIANT(inner, (uint8_t)1, (a, ++evaluated),
							 LTTCTF_BITS(b, 2U, 2))),
			   evaluated);
	THROUGH_A_MACRO(x, (y, 2), LTTCTF_HEX(z, 3U), LTTCTF_STRUCT(s, x));
}

static void names(void)
{
	errno = 11;
	TRACEPOINT(unix, linux, errno, (unix, 1), (struct, 2), (event, 3), (align, 4), (_under, 5),
		   (Bool, 6));
	TRACEPOINT(t, most, (a, 1), (b, 2), (c, 3), (d, 4), (e, 5), (f, 6), (g, 7), (h, 8), (i, 9),
		   (j, 10), (k, 11), (l, 12), (m, 13), (n, 14), (o, 15), (p, 16), (q, 17), (r, 18),
		   (s, 19), (t, 20), (u, 21), (v, 22), (w, 23), (x, 24), (y, 25), (z, 26), (A, 27),
		   (B, 28), (C, 29), (D, 30), (E, 31), (F, "32"));
}

int main(void)
{
	inferred();
	numbers();
	lists();
	enumerations();
	compounds();
	names();
	TRACEPOINT_LEVEL(WARNING, t, warning, (ms, 12));
	TRACEPOINT_PRINTF("retry %d of %s", 2, "three");
	if (TRACEPOINT_ENABLED(t, anything)) {
		TRACEPOINT_SPAN(t, span, (sql, "select"));
		TRACEPOINT(t, inside);
	}
	TRACEPOINT(t, ends_in_bits, LTTCTF_BITS(last, 5U, 3));
	return 0;
}
