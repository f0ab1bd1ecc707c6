/* <lttctf/reader.h>, through the shared library. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <lttctf/reader.h>

/* It needs the headers above. */
#include <cmocka.h>

static const char metadata[] =
	"/* CTF 1.8 */ typealias integer { size = 8; } := u8; trace { byte_order = le; };"
	"env { vpid = 7; procname = \"app\"; }; clock { name = c; freq = 1; };"
	"stream { packet.context := struct { integer { size = 16; } packet_size; u8 events_discarded; u8 tid; };"
	"  event.header := struct { u8 id; integer { size = 8; map = clock.c.value; } timestamp; }; };"
	"event { name = kinds; id = 0; loglevel = 4; fields := struct {"
	"  integer { size = 8; signed = true; } minus; integer { size = 72; } wide;"
	"  floating_point { exp_dig = 8; mant_dig = 24; } real; string text;"
	"  enum : u8 { x, y } tag; variant <tag> { string x; u8 y; } choice; u8 list[2]; }; };"
	"event { name = count; id = 1; fields := struct { u8 n; }; };";

/* clang-format off */
static const unsigned char stream[] = {
	27 * 8, 0, 0, 8,
	0, 1, 0xfe, 5, 0, 0, 0, 0, 0, 0, 0, 6, 0, 0, 0xc0, 0x3f, 'h', 'i', 0, 1, 9, 10, 11,
	12 * 8, 0, 3, 8,
	1, 2, 20,
	1, 3, 30,
	99, 4,
};
/* clang-format on */

static char directory[] = "/tmp/lttctf-test-XXXXXX";

static int write_file(const char *name, const void *data, size_t size)
{
	FILE *file = fopen(name, "w");

	return !file || fwrite(data, size, 1, file) != 1 || fclose(file);
}

static int write_trace(void **state)
{
	(void)state;
	return !mkdtemp(directory) || chdir(directory) ||
	       write_file("metadata", metadata, strlen(metadata)) ||
	       write_file("stream", stream, sizeof(stream));
}

static int remove_trace(void **state)
{
	(void)state;
	return unlink("metadata") || unlink("stream") || rmdir(directory);
}

static int open_reader(void **state)
{
	*state = lttctf_reader_new();
	return lttctf_reader_add(*state, ".");
}

static int close_reader(void **state)
{
	lttctf_reader_free(*state);
	return 0;
}

static const struct lttctf_item *next(void **state, enum lttctf_item_kind kind)
{
	const struct lttctf_item *item = lttctf_reader_next(*state);

	assert_non_null(item);
	assert_int_equal(item->kind, kind);
	return item;
}

static void events_losses_and_faults_come_in_order(void **state)
{
	const struct lttctf_item *item = next(state, LTTCTF_ITEM_EVENT);

	assert_string_equal(item->name, "kinds");
	assert_string_equal(item->procname, "app");
	assert_null(item->hostname);
	assert_int_equal(item->time_ns, 1000000000);
	assert_int_equal(item->pid, 7);
	assert_int_equal(item->tid, 8);
	assert_int_equal(item->log_level, 4);
	assert_int_equal(next(state, LTTCTF_ITEM_LOSS)->discarded, 3);
	next(state, LTTCTF_ITEM_EVENT);
	next(state, LTTCTF_ITEM_EVENT);
	item = next(state, LTTCTF_ITEM_FAULT);
	assert_string_equal(item->file, "./stream");
	assert_string_equal(item->message, "the metadata declares no event with id 99");
	assert_int_equal(item->offset, sizeof(stream) - 2);
	assert_null(lttctf_reader_next(*state));
	assert_null(lttctf_reader_next(*state));
}

static void every_kind_of_value_can_be_read(void **state)
{
	const struct lttctf_item *item = next(state, LTTCTF_ITEM_EVENT);
	struct lttctf_value choice = lttctf_item_field(item, "choice");
	struct lttctf_value wide = lttctf_item_field(item, "wide");
	size_t length;

	assert_int_equal(lttctf_value_count(item->fields), 7);
	for (size_t i = 0; i < 7; i++) {
		static const enum lttctf_value_kind kinds[] = {
			LTTCTF_VALUE_SIGNED, LTTCTF_VALUE_UNSIGNED, LTTCTF_VALUE_REAL,
			LTTCTF_VALUE_TEXT,   LTTCTF_VALUE_ENUM,	    LTTCTF_VALUE_VARIANT,
			LTTCTF_VALUE_ARRAY
		};

		assert_int_equal(lttctf_value_kind_of(lttctf_value_at(item->fields, i)), kinds[i]);
	}
	assert_int_equal(lttctf_value_signed(lttctf_item_field(item, "minus")), -2);
	assert_int_equal(lttctf_value_size(wide), 72);
	assert_int_equal(lttctf_value_unsigned(wide), 5);
	assert_int_equal(lttctf_value_word(wide, 1), 6);
	assert_int_equal(lttctf_value_word(wide, 2), 0);
	assert_true(lttctf_value_real(lttctf_item_field(item, "real")) == 1.5);
	assert_memory_equal(lttctf_value_text(lttctf_item_field(item, "text"), &length), "hi", 2);
	assert_int_equal(length, 2);
	assert_string_equal(lttctf_value_label(lttctf_item_field(item, "tag")), "y");
	assert_string_equal(lttctf_value_name_at(choice, 0), "y");
	assert_int_equal(lttctf_value_unsigned(lttctf_value_member(choice, "y")), 9);
	assert_int_equal(lttctf_value_unsigned(lttctf_value_at(lttctf_item_field(item, "list"), 1)),
			 11);
	assert_int_equal(lttctf_value_unsigned(lttctf_item_field(item, "tid")), 8);
}

static void a_value_of_the_wrong_kind_gives_nothing(void **state)
{
	const struct lttctf_item *item = next(state, LTTCTF_ITEM_EVENT);
	const struct lttctf_value values[] = { lttctf_item_field(item, "missing"), item->context,
					       item->fields };
	size_t length;

	for (size_t i = 0; i < 3; i++) {
		assert_int_equal(lttctf_value_unsigned(values[i]), 0);
		assert_int_equal(lttctf_value_word(values[i], 0), 0);
		assert_true(lttctf_value_real(values[i]) == 0);
		assert_null(lttctf_value_text(values[i], &length));
		assert_null(lttctf_value_label(values[i]));
		assert_null(lttctf_value_name_at(values[i], 7));
		assert_int_equal(lttctf_value_kind_of(lttctf_value_at(values[i], 7)),
				 LTTCTF_VALUE_NONE);
	}
}

static void patterns_filters_and_ranges_choose_events(void **state)
{
	assert_int_equal(lttctf_reader_select(*state, "cou*"), 0);
	next(state, LTTCTF_ITEM_LOSS);
	assert_int_equal(next(state, LTTCTF_ITEM_EVENT)->time_ns, 2000000000);
	assert_int_equal(lttctf_reader_filter(*state, "n > 20"), -EBUSY);
	lttctf_reader_seek(*state, INT64_MIN, INT64_MAX);
	assert_int_equal(lttctf_reader_filter(*state, "n > 20"), 0);
	next(state, LTTCTF_ITEM_LOSS);
	assert_int_equal(next(state, LTTCTF_ITEM_EVENT)->time_ns, 3000000000);
	lttctf_reader_seek(*state, 2000000000, 2999999999);
	assert_null(lttctf_reader_next(*state));
}

static void a_refusal_says_why_and_changes_nothing(void **state)
{
	assert_int_equal(lttctf_reader_add(*state, "missing"), -ENOENT);
	assert_non_null(strstr(lttctf_reader_error(*state), "cannot open missing"));
	assert_int_equal(lttctf_reader_select(*state, "count,kids"), -EINVAL);
	assert_string_equal(lttctf_reader_error(*state),
			    "no event matched \"kids\"; did you mean \"kinds\"?");
	assert_int_equal(lttctf_reader_filter(*state, "n >"), -EINVAL);
	assert_int_equal(lttctf_reader_filter(*state, "m > 1"), -EINVAL);
	assert_int_equal(lttctf_reader_set_key_file(*state, "metadata"), -EBUSY);
	assert_string_equal(next(state, LTTCTF_ITEM_EVENT)->name, "kinds");
}

static void a_directory_that_had_no_trace_may_be_added_later(void **state)
{
	assert_int_equal(mkdir("later", S_IRWXU), 0);
	assert_int_equal(lttctf_reader_add(*state, "later"), -EINVAL);
	assert_int_equal(write_file("later/metadata", "wrong", strlen("wrong")), 0);
	assert_int_equal(lttctf_reader_add(*state, "later"), 0);
	assert_int_equal(unlink("later/metadata") || rmdir("later"), 0);
	assert_string_equal(next(state, LTTCTF_ITEM_FAULT)->trace, "later");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_reader, close_reader)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(events_losses_and_faults_come_in_order),
		TEST(every_kind_of_value_can_be_read),
		TEST(a_value_of_the_wrong_kind_gives_nothing),
		TEST(patterns_filters_and_ranges_choose_events),
		TEST(a_refusal_says_why_and_changes_nothing),
		TEST(a_directory_that_had_no_trace_may_be_added_later),
	};

	return cmocka_run_group_tests(tests, write_trace, remove_trace);
}
