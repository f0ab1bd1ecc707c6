#include <fnmatch.h>
#include <stdlib.h>

#include "liblttctf/shared/glob.h"
#include "tests/unit/unit.h"

/* Without a terminator, so that valgrind sees any read past the end. */
static char *bare_copy(const char *text, size_t length)
{
	return memcpy(malloc(length ? length : 1), text, length);
}

static bool matches(const char *glob, const char *text)
{
	char *glob_copy = bare_copy(glob, strlen(glob));
	char *text_copy = bare_copy(text, strlen(text));
	bool result = lttctf_glob_match(glob_copy, strlen(glob), text_copy, strlen(text));

	free(glob_copy);
	free(text_copy);
	return result;
}

static void compare_with_fnmatch(const char *const *parts, size_t count, const char *alphabet)
{
	uint64_t seed = 1;
	int matched = 0;

	for (int round = 0; round < 50000; round++) {
		char glob[64] = "", text[6];
		char *end = glob;
		bool expected;

		for (uint64_t left = random_below(&seed, 6); left; left--)
			end = stpcpy(end, parts[random_below(&seed, count)]);
		random_text(&seed, text, sizeof(text), alphabet);
		expected = fnmatch(glob, text, 0) == 0;
		if (matches(glob, text) != expected)
			fail_msg("fnmatch() says %d to \"%s\" and \"%s\"", expected, glob, text);
		matched += expected;
	}
	assert_in_range(matched, 1000, 49000);
}

static void wildcards_and_escapes_agree_with_fnmatch(void **state)
{
	static const char *const parts[] = { "a", "b", "*", "*", "?", "\\*", "\\\\", "\\a", "\\[" };

	(void)state;
	compare_with_fnmatch(parts, sizeof(parts) / sizeof(*parts), "aaabb*\\[");
}

static void sets_agree_with_fnmatch(void **state)
{
	static const char *const parts[] = { "a",    "*",     "*",     "]",	 "-",
					     "[ab]", "[a-c]", "[!a]",  "[^b-c]", "[]a]",
					     "[a-]", "[-a]",  "[!]-]", "[c-a]",	 "[*?]" };

	(void)state;
	compare_with_fnmatch(parts, sizeof(parts) / sizeof(*parts), "aabc]-!*");
}

static void an_unfinished_set_or_escape_is_plain_text(void **state)
{
	(void)state;
	assert_true(matches("a[b", "a[b"));
	assert_true(matches("[!", "[!"));
	assert_true(matches("[]", "[]"));
	assert_true(matches("[a-", "[a-"));
	assert_true(matches("a\\", "a\\"));
	assert_false(matches("a[b", "ab"));
}

static void bytes_over_127_are_compared_unsigned(void **state)
{
	(void)state;
	assert_true(matches("[a-\xff]", "\x80"));
	assert_false(matches("[\x80-\xff]", "a"));
}

/* A matcher that tried every way to share the text among the stars would never finish. */
static void many_stars_do_not_explode(void **state)
{
	char glob[202] = "", text[1001] = "";

	(void)state;
	for (size_t i = 0; i < 200; i++)
		glob[i] = i % 2 ? '*' : 'a';
	memset(text, 'a', sizeof(text) - 1);
	assert_true(matches(glob, text));
	glob[200] = 'b';
	assert_false(matches(glob, text));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(wildcards_and_escapes_agree_with_fnmatch),
		cmocka_unit_test(sets_agree_with_fnmatch),
		cmocka_unit_test(an_unfinished_set_or_escape_is_plain_text),
		cmocka_unit_test(bytes_over_127_are_compared_unsigned),
		cmocka_unit_test(many_stars_do_not_explode),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
