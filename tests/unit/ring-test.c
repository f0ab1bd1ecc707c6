#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/unit/ring-rig.h"
#include "tests/unit/unit.h"

#define SEEDS 40
#define SMALLEST_EVENT sizeof(struct lttctf_event_record)
#define ALL_MEMORY SIZE_MAX

static struct rig rig;

static void open_ring(enum lttctf_on_full on_full, uint32_t size, uint32_t count, size_t memory)
{
	const struct lttctf_session_settings settings = { .sub_buffer_size = size,
							  .sub_buffer_count = count,
							  .on_full = on_full };

	rig_open(&rig, &settings, memory);
}

/* Mostly small, and now and then up to the largest that a sub-buffer of 1 KiB takes. */
static size_t random_size(uint64_t *seed)
{
	uint64_t max_slots = random_below(seed, 8) ? 8 : 117;

	return SMALLEST_EVENT + 8 * random_below(seed, max_slots);
}

static void write_and_read_randomly(uint64_t seed)
{
	for (int turn = 0; turn < 100; turn++) {
		uint64_t burst = random_below(&seed, 8) ? 20 : 600;
		bool full_sub_buffers_only = random_below(&seed, 2);

		for (uint64_t left = random_below(&seed, burst); left; left--)
			rig_write(&rig, random_size(&seed));
		if (random_below(&seed, 8) == 0)
			lttctf_ring_request_sync(&rig.writer);
		rig_read(&rig, full_sub_buffers_only, random_below(&seed, 5));
	}
	rig_finish(&rig);
}

static void discard_accounts_for_every_event(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		open_ring(LTTCTF_ON_FULL_DISCARD, 1024 << seed % 3, 2 + seed % 5, ALL_MEMORY);
		write_and_read_randomly(seed);
		assert_true(rig.refused > 0 && rig.read > 0);
		assert_int_equal(rig.shared.loss_causes, LTTCTF_LOSS_FULL);
		rig_close(&rig);
	}
}

static void overwrite_refuses_nothing_and_keeps_the_last_event(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		open_ring(LTTCTF_ON_FULL_OVERWRITE, 1024 << seed % 3, 2 + seed % 5, ALL_MEMORY);
		write_and_read_randomly(seed);
		assert_true(rig.overwritten > 0);
		assert_int_equal(rig.refused, 0);
		assert_int_equal(rig.next_number, rig.attempts);
		rig_close(&rig);
	}
}

/* qemu-user claims to take any advice, and so cannot say that there is no memory. */
static void need_real_madvise(void)
{
	if (madvise(NULL, 0, -1) == 0)
		skip();
}

static void a_ring_short_of_memory_wraps_early(void **state)
{
	uint32_t page = getpagesize();
	uint64_t wraps = 0;

	(void)state;
	need_real_madvise();
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		open_ring(seed % 2 ? LTTCTF_ON_FULL_OVERWRITE : LTTCTF_ON_FULL_DISCARD,
			  page / 4 << seed / 2 % 5, 32, page << seed % 3);
		write_and_read_randomly(seed);
		assert_true(rig.read > 0);
		wraps += rig.wraps;
		rig_close(&rig);
	}
	assert_true(wraps > 0);
}

static void a_ring_with_no_memory_counts_its_events(void **state)
{
	(void)state;
	need_real_madvise();
	open_ring(LTTCTF_ON_FULL_WAIT, 1024, 4, 0);
	assert_false(rig_write(&rig, SMALLEST_EVENT));
	rig_finish(&rig);
	assert_int_equal(rig.shared.loss_causes, LTTCTF_LOSS_NO_MEMORY);
	rig_close(&rig);
}

static void assert_largest_event(uint32_t sub_buffer_size, size_t largest)
{
	open_ring(LTTCTF_ON_FULL_DISCARD, sub_buffer_size, 4, ALL_MEMORY);
	assert_true(rig_write(&rig, largest));
	assert_false(rig_write(&rig, largest + 8));
	assert_true(rig_write(&rig, largest));
	rig_finish(&rig);
	assert_int_equal(rig.shared.loss_causes, LTTCTF_LOSS_OVERSIZED);
	rig_close(&rig);
}

static void an_oversized_event_is_refused_alone(void **state)
{
	(void)state;
	assert_largest_event(1024, 944);
	assert_largest_event(LTTCTF_MAX_SUB_BUFFER_SIZE, LTTCTF_MAX_RECORD_SIZE);
}

static void an_abandoned_write_leaves_no_trace(void **state)
{
	uint64_t seed = 1;

	(void)state;
	open_ring(LTTCTF_ON_FULL_DISCARD, 1024, 4, ALL_MEMORY);
	for (int round = 0; round < 2000; round++) {
		size_t size = random_size(&seed);

		memset(lttctf_ring_reserve(&rig.writer, size), 0xff, size);
		assert_true(rig_write(&rig, random_size(&seed)));
		rig_read(&rig, false, UINT64_MAX);
	}
	rig_finish(&rig);
	rig_close(&rig);
}

static void the_reader_refuses_a_senseless_position(void **state)
{
	static const uint64_t positions[] = { 0, 84, 1 << 20, UINT64_MAX - 7 };

	(void)state;
	open_ring(LTTCTF_ON_FULL_DISCARD, 1024, 4, ALL_MEMORY);
	rig_write(&rig, SMALLEST_EVENT);
	rig_finish(&rig);
	for (size_t i = 0; i < sizeof(positions) / sizeof(*positions); i++) {
		rig.shared.committed = positions[i];
		assert_false(ring_reader_begin(&rig.reader, false));
		assert_true(rig.reader.has_invalid_position);
	}
	rig_close(&rig);
}

static void *write_many(void *is_done)
{
	uint64_t seed = 1;

	for (int i = 0; i < 100000; i++)
		rig_write(&rig, random_size(&seed));
	atomic_store((atomic_bool *)is_done, true);
	return NULL;
}

static void race(enum lttctf_on_full on_full)
{
	static atomic_bool is_done;
	pthread_t writer;

	is_done = false;
	open_ring(on_full, 4096, 4, ALL_MEMORY);
	assert_int_equal(pthread_create(&writer, NULL, write_many, &is_done), 0);
	for (unsigned int round = 0; !is_done; round++) {
		rig_read(&rig, round % 2, UINT64_MAX);
		if (round % 64 == 0)
			sched_yield();
	}
	pthread_join(writer, NULL);
	rig_finish(&rig);
	rig_close(&rig);
}

static void a_waiting_writer_loses_nothing_to_a_racing_reader(void **state)
{
	(void)state;
	race(LTTCTF_ON_FULL_WAIT);
	assert_int_equal(rig.read, rig.attempts);
}

static void a_racing_reader_never_gets_a_torn_event(void **state)
{
	(void)state;
	race(LTTCTF_ON_FULL_DISCARD);
	race(LTTCTF_ON_FULL_OVERWRITE);
	assert_int_equal(rig.refused, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(discard_accounts_for_every_event),
		cmocka_unit_test(overwrite_refuses_nothing_and_keeps_the_last_event),
		cmocka_unit_test(a_ring_short_of_memory_wraps_early),
		cmocka_unit_test(a_ring_with_no_memory_counts_its_events),
		cmocka_unit_test(an_oversized_event_is_refused_alone),
		cmocka_unit_test(an_abandoned_write_leaves_no_trace),
		cmocka_unit_test(the_reader_refuses_a_senseless_position),
		cmocka_unit_test(a_waiting_writer_loses_nothing_to_a_racing_reader),
		cmocka_unit_test(a_racing_reader_never_gets_a_torn_event),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
