/* The trend of amounts whose course is known, over times of many lengths. */
#include "tests/unit/unit.h"

#include "tools/analysis/analyzers/series.h"

#define STEPS 1000

/* `level` gives the amount after each step. The process is idle from the step `busy`. */
#define assert_trend(level, busy, trend) check(#level, level, busy, trend)

static void check(const char *name, int64_t (*level)(int), int busy, enum trend trend)
{
	for (int round = 0; round < 200; round++) {
		uint64_t step_ns = 1 + ((uint64_t)random() >> random() % 31);
		struct series series = { 0 };
		struct course course;
		int64_t last = 0;

		for (int i = 0; i < busy; i++) {
			int64_t now = level(i);

			series_add(&series, i * step_ns, (struct amount){ now - last, 1 });
			last = now;
		}
		assert_true(series.count <= 64);
		course = series_course(&series,
				       (struct extent){ STEPS * step_ns, (busy - 1) * step_ns });
		assert_int_equal(course.whole.bytes, last);
		assert_int_equal(course.whole.blocks, busy);
		assert_in_range(course.late.blocks, busy - STEPS * 52 / 100,
				busy - STEPS * 48 / 100);
		if (course.trend != trend)
			fail_msg("%s has trend %d, with steps of %ju ns", name, course.trend,
				 (uintmax_t)step_ns);
		series_free(&series);
	}
}

static int64_t leak(int i)
{
	return i;
}

static int64_t leak_after_a_large_start(int i)
{
	return 1000000000 + i;
}

static int64_t leak_that_starts_late(int i)
{
	return i > 850 ? i - 850 : 0;
}

static int64_t leak_under_noise(int i)
{
	return 10L * i + random() % 500;
}

static int64_t array_that_doubles(int i)
{
	return 1L << (32 - __builtin_clz(i * 5 / 6 + 1));
}

static void what_goes_on_is_growing(void **state)
{
	(void)state;
	assert_trend(leak, STEPS, TREND_GROWING);
	assert_trend(leak, 650, TREND_GROWING);
	assert_trend(leak_after_a_large_start, STEPS, TREND_GROWING);
	assert_trend(leak_that_starts_late, STEPS, TREND_GROWING);
	assert_trend(leak_under_noise, STEPS, TREND_GROWING);
	assert_trend(array_that_doubles, STEPS, TREND_GROWING);
}

static int64_t late_step(int i)
{
	return i > 900 ? 1000 : 0;
}

static int64_t cache_that_fills(int i)
{
	return i < 600 ? i : 600;
}

static int64_t cache_with_noise(int i)
{
	return (i < 100 ? 1000L * i : 100000) + random() % 1000;
}

static void what_has_stopped_is_a_step(void **state)
{
	(void)state;
	assert_trend(late_step, STEPS, TREND_STEP);
	assert_trend(cache_that_fills, STEPS, TREND_STEP);
	assert_trend(cache_with_noise, STEPS, TREND_STEP);
}

static int64_t noise(int i)
{
	(void)i;
	return random() % 1000 - 500;
}

static int64_t sawtooth(int i)
{
	return i % 100;
}

static int64_t fall(int i)
{
	return -i;
}

static void what_comes_and_goes_is_steady(void **state)
{
	(void)state;
	assert_trend(noise, STEPS, TREND_STEADY);
	assert_trend(sawtooth, STEPS, TREND_STEADY);
	assert_trend(fall, STEPS, TREND_FELL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_goes_on_is_growing),
		cmocka_unit_test(what_has_stopped_is_a_step),
		cmocka_unit_test(what_comes_and_goes_is_steady),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
