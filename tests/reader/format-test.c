/* The quick formatting of numbers agrees with libc's, on seeded random values. */
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include "tools/text/format.h"

/* It needs the headers above. */
#include <cmocka.h>

#define ROUNDS 100000

static struct buffer out;

static uint64_t random_bits(void)
{
	static unsigned short seed[3] = { 1, 2, 3 };

	return (uint64_t)jrand48(seed) << 32 ^ (uint32_t)jrand48(seed);
}

static const char *taken(void)
{
	buffer_add_byte(&out, '\0');
	out.size = 0;
	return out.data;
}

static void check_integer(uint64_t number)
{
	char expected[128];

	snprintf(expected, sizeof(expected), "%" PRIu64 "%" PRId64 "%#" PRIx64 "%#" PRIo64, number,
		 (int64_t)number, number, number);
	format_unsigned(&out, number);
	format_signed(&out, (int64_t)number);
	format_in_base(&out, number, 16);
	format_in_base(&out, number, 8);
	assert_string_equal(taken(), expected);
}

static void integers_are_as_printf_writes_them(void **state)
{
	uint64_t power = 1;

	(void)state;
	for (int digits = 0; digits < 20; digits++, power *= 10) {
		check_integer(power - 1);
		check_integer(power);
		check_integer(-power);
	}
	check_integer(INT64_MIN);
	for (int i = 0; i < ROUNDS; i++)
		check_integer(random_bits() >> i % 64);
}

static const char *real_text(const void *real, size_t size)
{
	const struct ctf_type type = { CTF_FLOAT, 8,
				       .floating = { size == 4 ? 8 : 11, size == 4 ? 24 : 53 } };
	struct ctf_value value = { .type = &type };

	memcpy(&value.bits, real, size);
	format_real(&out, &value);
	return taken();
}

static void reals_read_back_exactly(void **state)
{
	(void)state;
	for (int i = 0; i < ROUNDS; i++) {
		double real = ldexp((double)((int64_t)random_bits() >> i % 64), i % 149 - 90);
		float single = (float)real;

		assert_true(strtod(real_text(&real, sizeof(real)), NULL) == real);
		assert_true(strtof(real_text(&single, sizeof(single)), NULL) == single);
	}
}

static void reals_have_no_needless_digits(void **state)
{
	static const char *const texts[] = { "0.0",    "-0.0",	"0.1",	 "0.3", "-2.5", "100.0",
					     "0.0001", "1e-05", "1e+20", "inf", "nan" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		assert_string_equal(real_text(&(double){ strtod(texts[i], NULL) }, sizeof(double)),
				    texts[i]);
		assert_string_equal(real_text(&(float){ strtof(texts[i], NULL) }, sizeof(float)),
				    texts[i]);
	}
}

static void durations_have_three_digits(void **state)
{
	static const uint64_t durations[] = { 0, 999, 1000, 48899, 999999, 1050000, 7200000000000 };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(durations); i++) {
		format_duration(&out, durations[i]);
		buffer_add_byte(&out, ',');
	}
	assert_string_equal(taken(), "0 ns,999 ns,1.00 us,48.8 us,999 us,1.05 ms,7200 s,");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(integers_are_as_printf_writes_them),
		cmocka_unit_test(reals_read_back_exactly),
		cmocka_unit_test(reals_have_no_needless_digits),
		cmocka_unit_test(durations_have_three_digits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
