/* Random prototypes in random dress. Set SEED to try others. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "tests/call/describe.h"

#define ROUNDS 2000
#define PICK(array) ((array)[random() % ARRAY_SIZE(array)])

/* The name goes between `before` and `after`. */
static const struct spelling {
	const char *before;
	const char *after;
	const char *meaning;
} spellings[] = {
	{ "int", "", "s32" },
	{ "unsigned", "", "u32" },
	{ "signed char", "", "s8" },
	{ "char unsigned", "", "u8" },
	{ "short int", "", "s16" },
	{ "long unsigned int", "", "u64" },
	{ "const long long", "", "s64" },
	{ "uint16_t", "", "u16" },
	{ "pid_t const", "", "s32" },
	{ "size_t", "", "u64" },
	{ "enum mode", "", "s32" },
	{ "_Bool", "", "bool" },
	{ "float", "", "float" },
	{ "double", "", "double" },
	{ "const char *", "", "text" },
	{ "char const * __restrict", "", "text" },
	{ "void * *", "", "ptr" },
	{ "struct stat * restrict", "", "ptr" },
	{ "const FILE *", "", "ptr" },
	{ "long double *", "", "ptr" },
	{ "unknown ( *", ") ( int , ... )", "ptr" },
	{ "int ( *", ") [ 4 ]", "ptr" },
};

static const char *const gaps[] = { " ", " ", "\t", "\n  ", "\r\n", "/* ;( */", " // ,)\n" };
static const char *const prefixes[] = { "", "extern", "LIB_API", "extern LIB_API __extension__",
					"__attribute__ ( ( visibility ( \"default\" ) ) )" };
static const char *const endings[] = { "", ";", "; ;", "__THROW ;",
				       "__attribute__ ( ( pure ) ) ;" };

struct example {
	char *text;
	char *meaning;
};

static void put_words(FILE *out, const char *words)
{
	for (; *words; words++) {
		if (*words == ' ')
			fputs(PICK(gaps), out);
		else
			fputc(*words, out);
	}
	fputs(PICK(gaps), out);
}

static void put_parameter(FILE *text, FILE *meaning, long number)
{
	const struct spelling *type = &PICK(spellings);
	bool is_named = random() % 3;
	char name[32];

	snprintf(name, sizeof(name), "%s%ld", is_named ? "name" : "arg", number);
	put_words(text, number > 1 ? "," : "");
	put_words(text, type->before);
	put_words(text, is_named ? name : "");
	put_words(text, type->after);
	fprintf(meaning, "%s%s %s", number > 1 ? ", " : "", type->meaning, name);
}

static struct example make_example(void)
{
	const struct spelling *result = &PICK(spellings);
	long count = random() % (random() % 8 ? 5 : LTTCTF_MAX_FIELDS + 1);
	struct example example;
	size_t sizes[2];
	FILE *text = open_memstream(&example.text, &sizes[0]);
	FILE *meaning = open_memstream(&example.meaning, &sizes[1]);

	put_words(text, PICK(prefixes));
	put_words(text, result->before);
	put_words(text, !count && random() % 2 ? "function ( void" : "function (");
	fprintf(meaning, "%s function(", result->meaning);
	for (long number = 1; number <= count; number++)
		put_parameter(text, meaning, number);
	put_words(text, ")");
	put_words(text, result->after);
	put_words(text, PICK(endings));
	fputs(");", meaning);
	fclose(text);
	fclose(meaning);
	return example;
}

static void dress_does_not_change_the_meaning(void **state)
{
	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		struct example example = make_example();
		char *description = describe(example.text);

		if (strcmp(description, example.meaning) != 0)
			fail_msg("%s\nwas read as %s", example.text, description);
		free(description);
		free(example.text);
		free(example.meaning);
	}
}

static unsigned long count_lines(const char *text)
{
	unsigned long lines = 1;

	for (; *text; text++)
		lines += *text == '\n' || (*text == '\r' && text[1] != '\n');
	return lines;
}

static void damaged_text_is_read_or_refused_with_a_place_in_it(void **state)
{
	static const char damage[] = "()[]{}*,;#\\\"'/ \nA_0\xff";
	int refusals = 0;

	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		struct example example = make_example();
		size_t length = strlen(example.text);
		char *description;

		for (long blows = 1 + random() % 3; blows; blows--)
			example.text[random() % length] = PICK(damage);
		description = describe(example.text);
		if (strncmp(description, "in:", 3) == 0) {
			refusals++;
			assert_in_range(strtoul(description + 3, NULL, 10), 1,
					count_lines(example.text));
		}
		free(description);
		free(example.text);
		free(example.meaning);
	}
	assert_in_range(refusals, ROUNDS / 4, ROUNDS - 1);
}

int main(void)
{
	const char *seed = getenv("SEED");
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(dress_does_not_change_the_meaning),
		cmocka_unit_test(damaged_text_is_read_or_refused_with_a_place_in_it),
	};

	srandom(seed ? strtoul(seed, NULL, 10) : 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
