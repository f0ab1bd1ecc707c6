/* A session is made anew from its description at each change, and when it is resumed. */
#include <stdlib.h>

#include "liblttctf/shared/glob.h"
#include "tests/unit/unit.h"
#include "tools/protocol/session-options.h"

#define ROUNDS 5000
#define MOST_SETTINGS 7

static const char *const names[] = { "a", "ab", "b", "!a" };

/* Those that are refused, such as a filter after a disable, are left out. */
static void set_randomly(struct session_options *options, uint64_t *seed,
			 const struct pair *choices, size_t count)
{
	session_options_init(options, LTTCTF_ON_FULL_DISCARD);
	free(session_options_set(options, "flight", "yes"));
	for (uint64_t left = random_below(seed, MOST_SETTINGS + 1); left; left--) {
		const struct pair *choice = &choices[random_below(seed, count)];

		free(session_options_set(options, choice->name, choice->value));
	}
}

static void make_again(struct session_options *again, const struct session_options *options)
{
	struct pairs description = { 0 };

	session_options_describe(options, &description);
	session_options_init(again, LTTCTF_ON_FULL_DISCARD);
	assert_string_equal(session_options_set_all(again, &description) ?: "", "");
	pairs_free(&description);
}

static void a_description_tracks_the_same_processes(void **state)
{
	static const struct pair choices[] = {
		{ "track-pid", "1" },  { "untrack-pid", "1" },	{ "track-pid", "2" },
		{ "track-name", "a" }, { "untrack-name", "a" }, { "untrack-name", "a*" },
		{ "track-name", "*" }, { "untrack-name", "*" },
	};
	uint64_t seed = 1;

	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		struct session_options options, again;

		set_randomly(&options, &seed, choices, ARRAY_SIZE(choices));
		make_again(&again, &options);
		for (int32_t pid = 1; pid <= 3; pid++) {
			for (size_t i = 0; i < ARRAY_SIZE(names); i++)
				assert_int_equal(
					track_list_includes(&again.tracking, pid, names[i]),
					track_list_includes(&options.tracking, pid, names[i]));
		}
		session_options_free(&options);
		session_options_free(&again);
	}
}

static bool matches(const struct rule *rule, const char *name)
{
	const char *glob = pattern_glob(&rule->pattern);

	return lttctf_glob_match(glob, strlen(glob), name, strlen(name));
}

static void assert_same_effect(const struct rule *one, const struct rule *other)
{
	assert_int_equal(one->action, other->action);
	assert_int_equal(one->pattern.group, other->pattern.group);
	assert_string_equal(one->filter ?: "", other->filter ?: "");
	assert_int_equal(one->level_limit, other->level_limit);
	assert_int_equal(one->sample_period, other->sample_period);
	assert_int_equal(one->longer_than_ns, other->longer_than_ns);
	assert_int_equal(one->wants_stacks, other->wants_stacks);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_int_equal(matches(one, names[i]), matches(other, names[i]));
}

static void a_description_gives_the_same_rules(void **state)
{
	static const struct pair choices[] = {
		{ "enable", "a*" },	   { "enable", "b,!ab" }, { "enable", "!b" },
		{ "enable", "@files" },	   { "enable", "*,!!a" }, { "disable", "a*" },
		{ "disable", "b" },	   { "disable", "*" },	  { "snapshot-on", "b" },
		{ "filter", "x > 1" },	   { "level", "err" },	  { "sample", "1/3" },
		{ "longer-than", "1.5s" }, { "stacks", "yes" },
	};
	uint64_t seed = 1;

	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		struct session_options options, again;

		set_randomly(&options, &seed, choices, ARRAY_SIZE(choices));
		make_again(&again, &options);
		assert_int_equal(again.rules.count, options.rules.count);
		for (size_t i = 0; i < options.rules.count; i++)
			assert_same_effect(&again.rules.items[i], &options.rules.items[i]);
		session_options_free(&options);
		session_options_free(&again);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_description_tracks_the_same_processes),
		cmocka_unit_test(a_description_gives_the_same_rules),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
