#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#include "tests/unit/unit.h"
#include "tools/common/alloc.h"
#include "tools/common/quote.h"

#define ROUNDS 500
#define TEXT_SIZE 10

/* Pieces of good and bad UTF-8, controls, and all that a shell or a path gives meaning to. */
static const char awkward[] = "ax41.-/ \t\n\r\033\177'\"\\$`!*?[]{},~#&|;<>()=%"
			      "\x80\x9b\xa4\xbf\xc0\xc2\xc3\xe0\xe2\xed\xf0\xf4\xff";

/* glibc's answer, which also takes code points beyond Unicode's last. */
static size_t length_by_libc(const char *text)
{
	wchar_t wide;
	size_t length = mbrtowc(&wide, text, strlen(text), &(mbstate_t){ 0 });

	if (length == 0 || length > MB_LEN_MAX || wide > 0x10ffff)
		return 0;
	return wide < 0x20 || (wide >= 0x7f && wide < 0xa0) ? 0 : length;
}

static void printable_characters_are_those_that_libc_decodes(void **state)
{
	static const char tails[][3] = { "", "a", "\x80", "\x80\x80", "\xbf\xbf", "\xbf\xc0" };

	(void)state;
	for (int pair = 0; pair <= UINT16_MAX; pair++) {
		for (size_t i = 0; i < ARRAY_SIZE(tails); i++) {
			char text[] = { (char)(pair >> 8), (char)pair, tails[i][0], tails[i][1],
					0 };

			if (printable_length(text) != length_by_libc(text))
				fail_msg("they differ on %04x with tail %zu", pair, i);
		}
	}
}

static bool is_printable(const char *text)
{
	while (length_by_libc(text))
		text += length_by_libc(text);
	return *text == '\0';
}

static void assert_quoted(char *(*quote)(const char *), const char *text, const char *expected)
{
	char *quoted = quote(text);

	assert_string_equal(quoted, expected);
	free(quoted);
}

static void the_terminal_gets_only_printable_text(void **state)
{
	uint64_t seed = 1;

	(void)state;
	assert_quoted(quote_for_terminal, "größe \033[2J\xc2\x9b", "größe \\x1b[2J\\xc2\\x9b");
	for (int round = 0; round < ROUNDS; round++) {
		char text[TEXT_SIZE];
		char *quoted;

		random_text(&seed, text, sizeof(text), awkward);
		quoted = quote_for_terminal(text);
		assert_true(is_printable(quoted));
		assert_int_equal(strcmp(quoted, text) == 0, is_printable(text));
		free(quoted);
	}
}

static void bash_reads_each_word_back(void **state)
{
	static char texts[ROUNDS][TEXT_SIZE], command[ROUNDS * TEXT_SIZE * 5];
	char *end = stpcpy(command, "printf '%s\\0'");
	uint64_t seed = 2;
	char *read_back = NULL;
	size_t size = 0;
	FILE *bash;

	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		char *word;

		random_text(&seed, texts[round], TEXT_SIZE, awkward);
		word = quote_for_shell(texts[round]);
		assert_true(is_printable(word));
		end += sprintf(end, " %s", word);
		free(word);
	}
	setenv("WORDS", command, 1);
	/* Restricted, and with no PATH, so that a word that is quoted wrongly can do nothing. */
	bash = popen("bash -c 'PATH=/nowhere; set -r; eval \"$WORDS\"'", "r");
	assert_non_null(bash);
	for (int round = 0; round < ROUNDS; round++) {
		assert_true(getdelim(&read_back, &size, '\0', bash) > 0);
		assert_string_equal(read_back, texts[round]);
	}
	assert_int_equal(pclose(bash), 0);
	free(read_back);
	assert_quoted(quote_for_shell, "traces/a-1.2", "traces/a-1.2");
}

static void a_file_name_is_one_visible_plain_component(void **state)
{
	uint64_t seed = 3;

	(void)state;
	assert_quoted(quote_for_file_name, "g++-12.größe", "g++-12.größe");
	assert_quoted(quote_for_file_name, "../a b", "_._a_b");
	for (int round = 0; round < ROUNDS; round++) {
		char text[TEXT_SIZE];
		char *name;

		random_text(&seed, text, sizeof(text), awkward);
		name = quote_for_file_name(text);
		assert_true(name[0] && name[0] != '.' && name[0] != '-');
		assert_true(is_printable(name));
		assert_null(strpbrk(name, "/ '\"\\$`!*?[]{},~#&|;<>()=%"));
		free(name);
	}
}

static int use_utf8(void **state)
{
	(void)state;
	return setlocale(LC_CTYPE, "C.UTF-8") ? 0 : -1;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(printable_characters_are_those_that_libc_decodes),
		cmocka_unit_test(the_terminal_gets_only_printable_text),
		cmocka_unit_test(bash_reads_each_word_back),
		cmocka_unit_test(a_file_name_is_one_visible_plain_component),
	};

	return cmocka_run_group_tests(tests, use_utf8, NULL);
}
