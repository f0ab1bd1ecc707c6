/* The packet writer, against a reader that follows sections 5, 6.1.1 and 8 of the specification. */
#include "tests/unit/unit.h"
#include "tools/ctf/write/packet.h"

#define COMPACT_SIZE 4
#define EXTENDED_SIZE 13
#define COMPACT_RANGE (UINT64_C(1) << 27)

static uint64_t bits_at(const char *bytes, size_t first, size_t count)
{
	uint64_t value = 0;

	for (size_t bit = first + count; bit-- > first;)
		value = value << 1 | (bytes[bit / 8] >> bit % 8 & 1);
	return value;
}

/* Returns the header's size. */
static size_t read_header(const char *header, uint32_t *id, uint64_t *clock)
{
	uint64_t low = bits_at(header, 5, 27);

	*id = bits_at(header, 0, 5);
	if (*id == 31) {
		*id = bits_at(header, 8, 32);
		*clock = bits_at(header, 40, 64);
		return EXTENDED_SIZE;
	}
	if (low < *clock % COMPACT_RANGE)
		*clock += COMPACT_RANGE;
	*clock = *clock - *clock % COMPACT_RANGE + low;
	return COMPACT_SIZE;
}

static size_t round_trip(uint32_t id, uint64_t before, uint64_t elapsed)
{
	char header[EXTENDED_SIZE];
	char *end = ctf_put_type1_header(header, id, before + elapsed, elapsed);
	uint64_t clock = before;
	uint32_t id_read;

	assert_int_equal(read_header(header, &id_read, &clock), end - header);
	assert_int_equal(id_read, id);
	assert_int_equal(clock, before + elapsed);
	return end - header;
}

static void a_header_is_compact_up_to_id_30_and_27_bits(void **state)
{
	(void)state;
	assert_int_equal(round_trip(0, 0, 0), COMPACT_SIZE);
	assert_int_equal(round_trip(30, 5, COMPACT_RANGE - 1), COMPACT_SIZE);
	assert_int_equal(round_trip(30, COMPACT_RANGE - 1, 1), COMPACT_SIZE);
	assert_int_equal(round_trip(30, 5, COMPACT_RANGE), EXTENDED_SIZE);
	assert_int_equal(round_trip(31, 5, 0), EXTENDED_SIZE);
	assert_int_equal(round_trip(UINT32_MAX, 0, UINT64_MAX), EXTENDED_SIZE);
}

static void any_id_and_time_read_back(void **state)
{
	uint64_t seed = 1;

	(void)state;
	for (int round = 0; round < 50000; round++) {
		uint32_t id = random_below(&seed, round % 8 ? 33 : UINT32_MAX);
		uint64_t before = random_bits(&seed) >> 1;
		uint64_t elapsed = random_bits(&seed);

		round_trip(id, before, elapsed >> (24 + random_below(&seed, 20)));
	}
}

static void a_sealed_packet_states_its_identity_and_size(void **state)
{
	static const uint8_t uuid[16] = "0123456789abcdef";
	struct ctf_packet_info info = { .uuid = uuid, .stream_instance_id = 77 };
	char buffer[CTF_PACKET_HEADROOM + 5] = { 0 };
	char *events = memcpy(buffer + CTF_PACKET_HEADROOM, "event", sizeof("event") - 1);

	(void)state;
	for (int variant = 0; variant < 2; variant++) {
		char *packet;

		info.counts_overwritten = variant;
		packet = ctf_packet_put_head(&info, events, 5);
		assert_int_equal(events - packet, ctf_packet_head_size(&info));
		assert_in_range(events - packet, CTF_PACKET_START_SIZE, CTF_PACKET_HEADROOM);
		assert_int_equal(bits_at(packet, 0, 32), 0xc1fc1fc1);
		assert_memory_equal(packet + 4, uuid, sizeof(uuid));
		assert_int_equal(bits_at(packet + 24, 0, 64), 77);
		assert_non_null(memmem(packet, events - packet,
				       &(uint64_t){ (events + 5 - packet) * 8 }, sizeof(uint64_t)));
		assert_memory_equal(events, "event", 5);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_header_is_compact_up_to_id_30_and_27_bits),
		cmocka_unit_test(any_id_and_time_read_back),
		cmocka_unit_test(a_sealed_packet_states_its_identity_and_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
