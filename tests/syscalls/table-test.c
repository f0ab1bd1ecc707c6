/* The table of system calls: each row's descriptors against its slots, whatever the registers hold.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/syscalls/describe.h"
#include "liblttctf/shared/syscalls/slots.h"

#define ROUNDS 200
#define UNTOUCHED UINT64_C(0xa5a5a5a5a5a5a5a5)

static unsigned int seed = 1;
/* The caller's memory, in which an address is an index. */
static uint64_t words[512];

static const void *view(struct lttctf_syscall_memory *memory, uint64_t address, size_t *size,
			enum lttctf_view how)
{
	(void)memory;
	(void)how;
	assert_int_not_equal(address, 0);
	if (address >= sizeof(words))
		return NULL;
	if (*size > sizeof(words) - address)
		*size = sizeof(words) - address;
	return (char *)words + address;
}

static void *room(struct lttctf_syscall_memory *memory, size_t size)
{
	static char bytes[LTTCTF_SYSCALL_MAX_ARGV];

	(void)memory;
	assert_in_range(size, 1, sizeof(bytes));
	return bytes;
}

static uint64_t random_word(void)
{
	switch (rand_r(&seed) % 5) {
	case 0:
		return (uint64_t)rand_r(&seed) << 33 ^ rand_r(&seed);
	case 1:
		return rand_r(&seed) % 40 - 10;
	default:
		return rand_r(&seed) % (sizeof(words) + 8);
	}
}

static void parse(union lttctf_syscall_descriptor *descriptor, struct lttctf_event_layout *layout,
		  unsigned int row, enum lttctf_role role)
{
	lttctf_syscall_describe(descriptor, row, role);
	assert_true(lttctf_descriptor_parse(&descriptor->head, sizeof(*descriptor), layout));
	assert_in_range(layout->slot_count, 0, LTTCTF_SYSCALL_MAX_SLOTS - 1);
	for (unsigned int i = 0; i < layout->field_count; i++) {
		for (unsigned int j = 0; j < i; j++)
			assert_string_not_equal(layout->fields[i].name, layout->fields[j].name);
	}
}

static void assert_filled(const struct lttctf_event_layout *layout, const uint64_t *slots)
{
	assert_int_equal(slots[layout->slot_count], UNTOUCHED);
	for (unsigned int i = 0; i < layout->slot_count; i++)
		assert_int_not_equal(slots[i], UNTOUCHED);
	for (unsigned int i = 0; i < layout->field_count; i++) {
		const struct lttctf_field *field = &layout->fields[i];

		if (lttctf_type_is_integer(field->type))
			assert_true(lttctf_integer_fits(slots[field->slot], field->type,
							8 * lttctf_integer_bytes(field->type)));
	}
}

static void check_row(unsigned int row)
{
	struct lttctf_syscall_memory memory = { view, room, NULL };
	union lttctf_syscall_descriptor descriptors[2];
	struct lttctf_event_layout begin;
	struct lttctf_event_layout end;

	parse(&descriptors[0], &begin, row, LTTCTF_ROLE_SPAN_BEGIN);
	parse(&descriptors[1], &end, row, LTTCTF_ROLE_SPAN_END);
	for (int round = 0; round < ROUNDS; round++) {
		struct lttctf_syscall_call call = { .number = row };
		struct lttctf_syscall_slots slots;

		for (int i = 0; i < LTTCTF_SYSCALL_ARGUMENTS; i++)
			call.arguments[i] = random_word();
		words[rand_r(&seed) % (sizeof(words) / sizeof(*words))] = random_word();
		memset(&slots, 0xa5, sizeof(slots));
		lttctf_syscall_begin_slots(&slots, &call, &memory);
		assert_filled(&begin, slots.words);
		memset(&slots, 0xa5, sizeof(slots));
		lttctf_syscall_end_slots(&slots, &call, (int64_t)random_word(), &memory);
		assert_filled(&end, slots.words);
	}
}

static void each_row_fills_just_the_slots_that_it_describes(void **state)
{
	(void)state;
	for (unsigned int row = 0; row < LTTCTF_SYSCALL_ROWS; row++) {
		if (lttctf_syscalls[row].name[0])
			check_row(row);
	}
}

static void a_call_is_found_by_number_and_by_name(void **state)
{
	(void)state;
	assert_ptr_equal(lttctf_syscall_find("openat_begin", 6), &lttctf_syscalls[257]);
	assert_null(lttctf_syscall_find("opena", 5));
	assert_int_equal(lttctf_syscall_row(UINT64_C(1) << 32 | 257), 257);
	assert_int_equal(lttctf_syscall_row(400), LTTCTF_SYSCALL_UNKNOWN);
	assert_int_equal(lttctf_syscall_row(-1), LTTCTF_SYSCALL_UNKNOWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_row_fills_just_the_slots_that_it_describes),
		cmocka_unit_test(a_call_is_found_by_number_and_by_name),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
