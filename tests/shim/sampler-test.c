/* The sampling of allocations: its estimates, and its table of blocks. */
#include "preload/event/byte-sampler.h"
#include "preload/event/sampled-blocks.h"
#include "tests/unit/unit.h"

#define PERIOD 4096
#define MAX_SITES 6

static uint64_t weigh(struct byte_sampler *sampler, uint64_t size, uint64_t period)
{
	uint64_t bytes = byte_sampler_skips(sampler, size) ? 0 : byte_sampler_take(sampler, size);

	return bytes ? byte_sampler_weight(sampler, size, bytes, period) : 0;
}

/*
 * Many threads each allocate these sizes in turn, so many times. For each size, the mean of their
 * estimates must be within four standard errors of the truth, and those must be small.
 */
static void assert_unbiased(const uint64_t sizes[MAX_SITES], unsigned int turns,
			    unsigned int threads, uint64_t period)
{
	double errors[MAX_SITES] = { 0 };
	double squares[MAX_SITES] = { 0 };
	uint64_t seed = turns;

	for (unsigned int thread = 0; thread < threads; thread++) {
		struct byte_sampler sampler = { .random = random_bits(&seed), .period = PERIOD };
		uint64_t counts[MAX_SITES] = { 0 };

		for (unsigned int turn = 0; turn < turns; turn++) {
			for (size_t i = 0; i < MAX_SITES && sizes[i]; i++)
				counts[i] += weigh(&sampler, sizes[i], period);
		}
		for (size_t i = 0; i < MAX_SITES && sizes[i]; i++) {
			double error = (double)counts[i] / turns - 1;

			errors[i] += error / threads;
			squares[i] += error * error / threads / threads;
		}
	}
	for (size_t i = 0; i < MAX_SITES; i++) {
		assert_true(errors[i] * errors[i] <= 4 * 4 * squares[i]);
		assert_true(squares[i] < 0.03 * 0.03);
	}
}

static void estimates_are_unbiased_for_every_size(void **state)
{
	(void)state;
	assert_unbiased((uint64_t[MAX_SITES]){ 1, 24, 1500, 2900, PERIOD - 1, 50000 }, 2000, 4000,
			PERIOD);
}

static void a_pattern_as_long_as_the_period_has_no_bias(void **state)
{
	(void)state;
	assert_unbiased((uint64_t[MAX_SITES]){ 16, PERIOD / 2 - 16, PERIOD / 2 }, 20000, 100,
			PERIOD);
}

static void threads_that_end_within_one_period_have_no_bias(void **state)
{
	(void)state;
	assert_unbiased((uint64_t[MAX_SITES]){ 40, 700 }, 1, 1000000, PERIOD);
}

static void a_session_with_a_longer_period_has_no_bias(void **state)
{
	(void)state;
	assert_unbiased((uint64_t[MAX_SITES]){ 24, 2900, 6000, 50000 }, 2000, 1000, 30000);
}

static void a_block_of_a_period_or_more_stands_for_itself(void **state)
{
	struct byte_sampler sampler = { .period = 8 };
	uint64_t seed = 1;

	(void)state;
	for (int i = 0; i < 100000; i++) {
		weigh(&sampler, 1 + random_below(&seed, 7), 8);
		assert_int_equal(weigh(&sampler, 8 + random_below(&seed, 3), 8), 1);
	}
}

static void the_table_agrees_with_an_array(void **state)
{
	static uint8_t sessions[100000];
	uint64_t seed = 2;

	(void)state;
	for (int step = 1; step <= 1000000; step++) {
		size_t i = random_below(&seed, sizeof(sessions));
		const void *block = (void *)(UINT64_C(0x7f0000000000) + i * 48);

		if (random_below(&seed, 2)) {
			sessions[i] = 1 + random_below(&seed, UINT8_MAX);
			assert_true(sampled_blocks_add(block, sessions[i]));
		} else {
			assert_int_equal(sampled_blocks_take(block), sessions[i]);
			sessions[i] = 0;
		}
		if (step % 300000)
			continue;
		sampled_blocks_forget_session(step % 7);
		for (i = 0; i < sizeof(sessions); i++)
			sessions[i] &= ~(1U << step % 7);
	}
	for (unsigned int session = 0; session < 8; session++)
		sampled_blocks_forget_session(session);
	for (size_t i = 0; i < 1 << SAMPLED_BLOCKS_COUNTER_BITS; i++)
		assert_int_equal(sampled_blocks_counters[i], 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(estimates_are_unbiased_for_every_size),
		cmocka_unit_test(a_pattern_as_long_as_the_period_has_no_bias),
		cmocka_unit_test(threads_that_end_within_one_period_have_no_bias),
		cmocka_unit_test(a_session_with_a_longer_period_has_no_bias),
		cmocka_unit_test(a_block_of_a_period_or_more_stands_for_itself),
		cmocka_unit_test(the_table_agrees_with_an_array),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
