/* Days of a simulated clock, which stands in for clock-reading.c. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "tools/sessiond/store/calibration.h"

#define US INT64_C(1000)
#define MS (1000 * US)
#define SECOND (1000 * MS)
#define HOUR (3600 * SECOND)

static struct clock_reading world;
static int64_t parts_per_million;
static struct calibration calibration;

struct clock_reading clock_reading_take(enum lttctf_clock clock, uint64_t max_width)
{
	(void)clock;
	(void)max_width;
	return world;
}

static int start(void **state)
{
	(void)state;
	srandom(1);
	parts_per_million = 0;
	world = (struct clock_reading){ HOUR, 0, HOUR, 500000 * HOUR };
	calibration_start(&calibration, LTTCTF_CLOCK_MONOTONIC);
	calibration_freeze(&calibration);
	return 0;
}

static void pass(int64_t ticks)
{
	int64_t ns = ticks + ticks * parts_per_million / 1000000;

	world.ticks += ticks;
	world.monotonic_ns += ns;
	world.wall_ns += ns;
}

static int64_t time_of(uint64_t ticks)
{
	struct ctf_clock_pairs pairs = calibration_pairs(&calibration);

	return ctf_clock_pairs_to_ns(&pairs, &calibration.frozen, ticks, &(size_t){ 0 });
}

static void assert_on_time(const struct clock_reading *moment)
{
	assert_in_range(llabs(time_of(moment->ticks) - moment->wall_ns), 0, 50 * US);
}

static void a_steady_clock_needs_no_pair_and_a_steady_drift_only_a_few(void **state)
{
	(void)state;
	for (int i = 0; i < 1000000; i++) {
		if (i == 100000) {
			assert_int_equal(calibration.pair_count, 0);
			parts_per_million = 30;
		}
		pass(100 * MS);
		calibration_now(&calibration);
		assert_on_time(&world);
	}
	assert_in_range(calibration.pair_count, 2, 12);
}

static void a_steered_clock_is_followed_without_distorting_short_durations(void **state)
{
	(void)state;
	for (int i = 0; i < 1000000; i++) {
		int64_t ticks = random() % 2 ? 20 * US : 20 * US + random() % (300 * MS);
		struct clock_reading before = world;

		if (i % 100 == 0)
			parts_per_million = random() % 201 - 100;
		pass(ticks);
		calibration_now(&calibration);
		assert_on_time(&world);
		assert_in_range(time_of(world.ticks) - time_of(before.ticks), ticks - ticks / 1000,
				ticks + ticks / 1000);
	}
}

static void a_settled_time_never_changes_and_time_never_decreases(void **state)
{
	uint64_t settled = world.ticks;
	int64_t settled_ns = time_of(settled);

	(void)state;
	for (int i = 0; i < 1000000; i++) {
		int64_t leap = random() % (INT64_C(1) << random() % 32) * 100;
		uint64_t now;

		pass(random() % (INT64_C(1) << random() % 30));
		switch (random() % 50) {
		case 0:
			world.wall_ns += random() % 2 ? leap : -leap;
			break;
		case 1:
			world.ticks += leap;
			break;
		case 2:
			world.ticks = world.ticks > (uint64_t)leap ? world.ticks - leap : 0;
			break;
		case 3:
			parts_per_million = random() % 200001 - 100000;
			break;
		default:
			break;
		}
		now = calibration_now(&calibration);
		assert_true(now >= settled);
		assert_int_equal(time_of(settled), settled_ns);
		assert_true(time_of(settled + (now - settled) / 2) >= settled_ns);
		assert_true(time_of(now) >= time_of(settled + (now - settled) / 2));
		settled = now;
		settled_ns = time_of(now);
	}
}

static void a_suspend_through_which_the_counter_runs_is_not_counted_twice(void **state)
{
	(void)state;
	for (int i = 0; i < 100; i++) {
		world.ticks += 8 * HOUR;
		world.wall_ns += 8 * HOUR + (i % 3 - 1) * (30 * MS);
		for (int j = 0; j < 100; j++) {
			calibration_now(&calibration);
			assert_on_time(&world);
			pass(100 * MS);
		}
	}
}

static void old_times_stay_close_and_old_suspends_stay_when_pairs_are_forgotten(void **state)
{
	struct clock_reading around[2];

	(void)state;
	for (int i = 0; i < 100000; i++) {
		if (i % 100 == 0)
			parts_per_million = random() % 21 - 10;
		pass(100 * MS);
		world.wall_ns += i == 1001 ? HOUR : 0;
		calibration_now(&calibration);
		if (i == 1000 || i == 1002)
			around[i == 1002] = world;
	}
	assert_int_equal(calibration.pair_count, MAX_CLOCK_PAIRS);
	for (int i = 0; i < 2; i++)
		assert_in_range(llabs(time_of(around[i].ticks) - around[i].wall_ns), 0, 2 * MS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_steady_clock_needs_no_pair_and_a_steady_drift_only_a_few,
				       start),
		cmocka_unit_test_setup(
			a_steered_clock_is_followed_without_distorting_short_durations, start),
		cmocka_unit_test_setup(a_settled_time_never_changes_and_time_never_decreases,
				       start),
		cmocka_unit_test_setup(
			a_suspend_through_which_the_counter_runs_is_not_counted_twice, start),
		cmocka_unit_test_setup(
			old_times_stay_close_and_old_suspends_stay_when_pairs_are_forgotten, start),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
