/* Suppression files, written at random and matched against random stacks. */
#include <fnmatch.h>

#include "tests/unit/unit.h"
#include "tools/suppress/match.h"

#define MAX_FRAMES 6
#define PICK(seed, items) (items)[random_below(seed, ARRAY_SIZE(items))]

static const char *const functions[] = { "a", "b", "ab", "a[b]" };
static const char *const globs[] = { "a", "b", "a*", "?", "*", "a[b]", "...", "..." };

/* It tries every way. The names end with NULL, and so do the patterns. */
static bool slowly_matches(const char *const *patterns, const char *const *names)
{
	if (!*patterns)
		return true;
	if (strcmp(*patterns, "...") == 0)
		return slowly_matches(patterns + 1, names) ||
		       (*names && slowly_matches(patterns, names + 1));
	return *names &&
	       (strchr(*patterns, '[') ? strcmp(*patterns, *names) :
					 fnmatch(*patterns, *names, 0)) == 0 &&
	       slowly_matches(patterns + 1, names + 1);
}

static void add_line(uint64_t *seed, struct buffer *text, const char *word, const char *value)
{
	static const char *const starts[] = { "", "   ", "\t", "\n", " # a comment\n" };
	static const char *const ends[] = { "\n", "\r\n", "\r", " \t\n" };

	buffer_add_text(text, PICK(seed, starts));
	buffer_add_text(text, word);
	buffer_add_text(text, value);
	buffer_add_text(text, PICK(seed, ends));
}

static void write_entry(uint64_t *seed, struct buffer *text, const char **patterns)
{
	static const char *const words[] = { "fun:", "Fun: ", "FUN :" };
	size_t count = 1 + random_below(seed, MAX_FRAMES);

	add_line(seed, text, "{", "");
	add_line(seed, text, "name", "");
	add_line(seed, text, "Addrcheck,Memcheck:Leak", "");
	for (size_t i = 0; i < count; i++) {
		patterns[i] = i == count / 2 ? "a*" : PICK(seed, globs);
		add_line(seed, text, *patterns[i] == '.' ? "" : PICK(seed, words), patterns[i]);
	}
	add_line(seed, text, "}", "");
}

static void an_entry_matches_as_a_full_search_does_however_it_is_typed(void **state)
{
	struct symbols symbols = { 0 };
	unsigned int matched = 0;
	uint64_t seed = 1;

	(void)state;
	for (int turn = 0; turn < 20000; turn++) {
		const char *patterns[MAX_FRAMES + 1] = { 0 };
		const char *names[MAX_FRAMES + 2] = { "calloc" };
		struct location *locations[MAX_FRAMES];
		struct stack stack = { locations, .count = random_below(&seed, MAX_FRAMES + 1) };
		struct suppressions all = { 0 };
		struct suppression_matcher matcher = { &all, .symbols = &symbols };
		struct buffer text = { 0 };

		for (size_t i = 0; i < stack.count; i++) {
			names[i + 1] = PICK(&seed, functions);
			locations[i] = symbols_named_location(&symbols, names[i + 1], 0);
		}
		write_entry(&seed, &text, patterns);
		assert_null(suppressions_parse(&all, "file", text.data, text.size));
		assert_int_equal(all.count, 1);
		assert_int_equal(suppression_for(&matcher, names[0], &stack, SUPPRESS_DEFINITE) !=
					 NULL,
				 slowly_matches(patterns, names));
		matched += slowly_matches(patterns, names);
		arena_free(&all.arena);
		free(text.data);
	}
	assert_in_range(matched, 1000, 19000);
	symbols_free(&symbols);
}

static void a_damaged_file_is_read_or_refused_by_name(void **state)
{
	static const char bytes[] = "{}\n\r:.,# \0a";
	unsigned int refused = 0;
	uint64_t seed = 2;

	(void)state;
	for (int turn = 0; turn < 50000; turn++) {
		struct suppressions all = { 0 };
		struct buffer text = { 0 };
		char *error;

		write_entry(&seed, &text, (const char *[MAX_FRAMES]){ 0 });
		add_line(&seed, &text, "leak:", "^a*b$");
		write_entry(&seed, &text, (const char *[MAX_FRAMES]){ 0 });
		text.data[random_below(&seed, text.size)] = PICK(&seed, bytes);
		error = suppressions_parse(&all, "file", text.data,
					   text.size - random_below(&seed, 4));
		assert_true(!error || strncmp(error, "file", strlen("file")) == 0);
		for (size_t i = 0; i < all.count; i++)
			assert_true(all.items[i].frame_count || *all.items[i].pattern);
		refused += error != NULL;
		arena_free(&all.arena);
		free(text.data);
		free(error);
	}
	assert_in_range(refused, 1000, 49000);
}

static void a_part_of_a_sanitizers_pattern_is_taken_at_its_first_place(void **state)
{
	(void)state;
	assert_true(sanitizer_pattern_matches("ab$", "cab"));
	assert_false(sanitizer_pattern_matches("ab$", "abab"));
	assert_true(sanitizer_pattern_matches("^*b*$", "abc"));
	assert_false(sanitizer_pattern_matches("^b", "ab"));
	assert_false(sanitizer_pattern_matches("*", ""));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_entry_matches_as_a_full_search_does_however_it_is_typed),
		cmocka_unit_test(a_damaged_file_is_read_or_refused_by_name),
		cmocka_unit_test(a_part_of_a_sanitizers_pattern_is_taken_at_its_first_place),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
