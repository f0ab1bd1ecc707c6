/* Sizes and patterns, as people type them. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/unit.h"
#include "tools/common/alloc.h"
#include "tools/common/pattern.h"
#include "tools/common/units.h"

static uint64_t size_of(const char *text)
{
	uint64_t bytes = 0;

	if (!parse_size(text, &bytes))
		fail_msg("\"%s\" was refused", text);
	return bytes;
}

static void a_size_reads_the_same_however_it_is_spelled(void **state)
{
	static const char *const spellings[] = { "1572864", "1572864B", "1536k",     "01536KB",
						 "1.5M",    "1.50mib",	" 1.5 MiB\t" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		assert_int_equal(size_of(spellings[i]), 1572864);
	assert_int_equal(size_of("1G"), 1 << 30);
	assert_int_equal(size_of("7E"), UINT64_C(7) << 60);
}

static void what_is_no_size_is_refused(void **state)
{
	static const char *const texts[] = {
		"",    " ",   "M",   "-1", "+1",  "0x10", "1e3",  "1.2.3", "1,5",
		"4 4", "4MM", "4iB", "4X", "inf", "nan",  "4M x", "8E",	   "99999999999999999999"
	};
	uint64_t bytes;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		if (parse_size(texts[i], &bytes))
			fail_msg("\"%s\" was taken", texts[i]);
	}
}

static void a_printed_size_reads_back_to_its_precision(void **state)
{
	uint64_t seed = 1;

	(void)state;
	for (int round = 0; round < 5000; round++) {
		uint64_t bits = random_bits(&seed);
		uint64_t bytes = bits >> (2 + random_below(&seed, 62));

		assert_in_range(size_of(format_size(bytes).text), bytes - bytes / 20,
				bytes + bytes / 20);
	}
}

static void numbers_are_printed_as_people_read_them(void **state)
{
	(void)state;
	assert_string_equal(format_count(0).text, "0");
	assert_string_equal(format_count(999).text, "999");
	assert_string_equal(format_count(1000).text, "1,000");
	assert_string_equal(format_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
	assert_string_equal(format_size(1023).text, "1023 B");
	assert_string_equal(format_size(1024).text, "1.0 KiB");
	assert_string_equal(format_size((1 << 20) - 1).text, "1.0 MiB");
	assert_string_equal(format_size(UINT64_MAX).text, "16.0 EiB");
}

static void joined_patterns_come_apart_as_they_were(void **state)
{
	static const struct pattern choices[] = {
		{ .text = "app:*" },
		{ .text = "a b", .excludes = true },
		{ .text = "[!a]" },
		{ .text = "@memory", .group = LTTCTF_GROUP_MEMORY },
		{ .text = "@FILES", .excludes = true, .group = LTTCTF_GROUP_FILES },
	};
	uint64_t seed = 1;

	(void)state;
	for (int round = 0; round < 2000; round++) {
		const struct pattern *chosen[5];
		size_t count = 1 + random_below(&seed, ARRAY_SIZE(chosen));
		struct pattern_list list = { 0 };
		char text[256], space[3];
		char *end = text;

		for (size_t i = 0; i < count; i++) {
			chosen[i] = &choices[random_below(&seed, ARRAY_SIZE(choices))];
			random_text(&seed, space, sizeof(space), " \t\r\n");
			end += sprintf(end, "%s%s%s%s%s%s", i ? "," : "", space,
				       chosen[i]->excludes ? "!" : "", space, chosen[i]->text,
				       space);
		}
		assert_null(pattern_list_add(&list, text));
		assert_int_equal(list.count, count);
		for (size_t i = 0; i < count; i++) {
			assert_string_equal(list.items[i].text, chosen[i]->text);
			assert_int_equal(list.items[i].excludes, chosen[i]->excludes);
			assert_int_equal(list.items[i].group, chosen[i]->group);
		}
		pattern_list_free(&list);
	}
}

/* `reason` is part of the message, or NULL if there should be none. */
static void assert_problem(const char *text, const char *reason)
{
	struct pattern_list list = { 0 };
	char *error = pattern_list_add(&list, text);

	if (reason ? !error || !strstr(error, reason) : error != NULL)
		fail_msg("\"%s\" gave: %s", text, error ? error : "no error");
	free(error);
	pattern_list_free(&list);
}

static void a_wrong_pattern_is_refused_with_its_reason(void **state)
{
	static const char *const empty[] = { "", " ", "!", "! ", ",", "a,", ",a", "a,,b" };
	char longest[MAX_PATTERN_LENGTH + 2] = "";

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(empty); i++)
		assert_problem(empty[i], "empty pattern");
	assert_problem("@", "no group");
	assert_problem("a,!@mem", "no group \"@mem\"");
	assert_problem("@memory,@files,@net,@locks,@process,@wait,@functions", NULL);
	memset(longest, 'a', MAX_PATTERN_LENGTH);
	assert_problem(longest, NULL);
	longest[MAX_PATTERN_LENGTH] = 'a';
	assert_problem(longest, "too long");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_size_reads_the_same_however_it_is_spelled),
		cmocka_unit_test(what_is_no_size_is_refused),
		cmocka_unit_test(a_printed_size_reads_back_to_its_precision),
		cmocka_unit_test(numbers_are_printed_as_people_read_them),
		cmocka_unit_test(joined_patterns_come_apart_as_they_were),
		cmocka_unit_test(a_wrong_pattern_is_refused_with_its_reason),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
