/* How a site's state follows from the rules in the control file. */
#include <fnmatch.h>

#include "liblttctf/shared/rules.h"
#include "liblttctf/shared/site-state.h"
#include "tests/unit/unit.h"
#include "tools/common/alloc.h"

#define GENERATION (LTTCTF_FIRST_GENERATION + LTTCTF_GENERATION_STEP)

static struct lttctf_control control;
static struct lttctf_bank *bank;

static void clear_rules(void)
{
	control.header.generation = GENERATION;
	bank = &control.banks[lttctf_bank_index(GENERATION)];
	bank->rule_bytes = 0;
	for (int i = 0; i < LTTCTF_MAX_SESSIONS; i++)
		bank->sessions[i] =
			(struct lttctf_session_settings){ .clock = LTTCTF_CLOCK_CYCLES };
}

static void add_rule(struct lttctf_rule rule, const char *glob)
{
	rule.glob_length = strlen(glob);
	rule.size += sizeof(rule) + rule.glob_length;
	rule.action = rule.action ? rule.action : LTTCTF_RULE_INCLUDE;
	memcpy(mempcpy(bank->rules + bank->rule_bytes, &rule, sizeof(rule)), glob,
	       rule.glob_length);
	bank->rule_bytes += rule.size;
}

static uint32_t state_of(const char *name, enum lttctf_group group, enum lttctf_role role)
{
	struct {
		struct lttctf_descriptor head;
		char name[32];
	} event = { .head = { .size = sizeof(event.head) + strlen(name) + 1,
			      .version = LTTCTF_DESCRIPTOR_VERSION,
			      .level = LTTCTF_LEVEL_DEBUG,
			      .group = group,
			      .role = role } };
	uint64_t state;

	memcpy(event.name, name, strlen(name) + 1);
	state = lttctf_rules_match(&control, &event.head, (struct lttctf_process_id){ 7, "web" },
				   &(bool){ false });
	assert_int_equal(LTTCTF_STATE_GENERATION(state), control.header.generation);
	return state;
}

static uint32_t state_of_point(const char *name)
{
	return state_of(name, LTTCTF_GROUP_NONE, LTTCTF_ROLE_POINT);
}

static void only_the_current_generation_counts(void **state)
{
	(void)state;
	clear_rules();
	add_rule((struct lttctf_rule){ 0 }, "*");
	assert_int_equal(state_of_point("a:b"), 1);
	control.header.generation += LTTCTF_GENERATION_STEP;
	assert_int_equal(state_of_point("a:b"), 0);
	control.header.generation = LTTCTF_FIRST_GENERATION;
	assert_int_equal(state_of_point("a:b"), 0);
}

static void the_last_matching_rule_of_each_session_decides(void **state)
{
	static const char *const globs[] = { "*", "a:*", "*:x", "a:x", "b:?", "a", "" };
	static const char *const names[] = { "a:x", "a:y", "b:x", "b:yy" };
	uint64_t seed = 1;

	(void)state;
	for (int round = 0; round < 10000; round++) {
		const char *name = names[random_below(&seed, ARRAY_SIZE(names))];
		enum lttctf_group group = random_below(&seed, 3);
		uint32_t expected = 0;

		clear_rules();
		for (uint64_t left = random_below(&seed, 24); left; left--) {
			const char *glob = globs[random_below(&seed, ARRAY_SIZE(globs))];
			bool includes = random_below(&seed, 2);
			struct lttctf_rule rule = { .action = includes ? LTTCTF_RULE_INCLUDE :
									 LTTCTF_RULE_EXCLUDE };

			rule.session = random_below(&seed, LTTCTF_MAX_SESSIONS);
			rule.group = random_below(&seed, 3);
			add_rule(rule, glob);
			if (fnmatch(glob, name, 0) == 0 && (!rule.group || rule.group == group))
				expected = (expected & ~(1U << rule.session)) |
					   includes << rule.session;
		}
		assert_int_equal(state_of(name, group, LTTCTF_ROLE_POINT), expected);
	}
}

static void the_name_of_a_span_takes_both_halves(void **state)
{
	(void)state;
	clear_rules();
	add_rule((struct lttctf_rule){ .wants_stacks = true }, "a:query");
	assert_int_equal(state_of("a:query_begin", LTTCTF_GROUP_NONE, LTTCTF_ROLE_SPAN_BEGIN),
			 1 | LTTCTF_STATE_STACKS(0));
	assert_int_equal(state_of("a:query_end", LTTCTF_GROUP_NONE, LTTCTF_ROLE_SPAN_END), 1);
	assert_int_equal(state_of_point("a:query_end"), 0);
}

static void events_from_outside_need_a_rule_that_names_them(void **state)
{
	static const struct {
		const char *glob;
		enum lttctf_group group;
		uint32_t expected;
	} cases[] = {
		{ "*", 0, 0 },	   { "cpu*", 0, 0 },	   { "*:sample", 0, 0 },
		{ "cpu:*", 0, 1 }, { "cpu:sample", 0, 1 }, { "*", LTTCTF_GROUP_CPU, 1 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		clear_rules();
		add_rule((struct lttctf_rule){ .group = cases[i].group }, cases[i].glob);
		assert_int_equal(state_of("cpu:sample", LTTCTF_GROUP_CPU, LTTCTF_ROLE_POINT),
				 cases[i].expected);
		assert_int_equal(state_of_point("cpu:sample"), !cases[i].group);
		add_rule((struct lttctf_rule){ .action = LTTCTF_RULE_EXCLUDE }, "*");
		assert_int_equal(state_of("cpu:sample", LTTCTF_GROUP_CPU, LTTCTF_ROLE_POINT), 0);
	}
}

static void the_monotonic_clock_is_flagged_only_where_it_is_used(void **state)
{
	(void)state;
	clear_rules();
	bank->sessions[1].clock = LTTCTF_CLOCK_MONOTONIC;
	add_rule((struct lttctf_rule){ .session = 0 }, "*");
	add_rule((struct lttctf_rule){ .session = 1 }, "a:*");
	assert_int_equal(state_of_point("a:x"), 3 | LTTCTF_STATE_MONOTONIC);
	assert_int_equal(state_of_point("b:x"), 1);
}

static void a_rule_may_be_longer_than_this_version_knows(void **state)
{
	(void)state;
	clear_rules();
	add_rule((struct lttctf_rule){ .size = 21, .session = 0 }, "a:x");
	add_rule((struct lttctf_rule){ .session = 1 }, "a:x");
	assert_int_equal(state_of_point("a:x"), 3);
}

/* A site can meet one while the daemon rewrites the bank. */
static void a_torn_rule_ends_the_list(void **state)
{
	static const struct lttctf_rule torn[] = {
		{ .size = 0, .glob_length = 1, .session = 1 },
		{ .size = 17, .glob_length = UINT16_MAX, .session = 1 },
		{ .size = UINT16_MAX, .glob_length = 1, .session = 1 },
		{ .size = 17, .glob_length = 1, .session = LTTCTF_MAX_SESSIONS },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(torn); i++) {
		struct lttctf_rule rule = torn[i];
		size_t offset;

		clear_rules();
		add_rule((struct lttctf_rule){ 0 }, "*");
		offset = bank->rule_bytes;
		add_rule((struct lttctf_rule){ .session = 1 }, "*");
		rule.action = LTTCTF_RULE_INCLUDE;
		memcpy(bank->rules + offset, &rule, sizeof(rule));
		assert_int_equal(state_of_point("a:x"), 1);
	}
	bank->rule_bytes = UINT32_MAX;
	assert_int_equal(state_of_point("a:x"), 0);
}

static bool is_accepted(uint32_t size, uint32_t count)
{
	struct lttctf_session_settings settings;

	clear_rules();
	bank->sessions[2] = (struct lttctf_session_settings){ .id = 9,
							      .sub_buffer_size = size,
							      .sub_buffer_count = count };
	assert_int_equal(lttctf_rules_get_session(&control, 2, &settings), GENERATION);
	return settings.id == 9;
}

static void a_session_with_an_impossible_ring_is_ignored(void **state)
{
	(void)state;
	assert_true(is_accepted(1024, 2));
	assert_true(is_accepted(256 << 10, 4096));
	assert_false(is_accepted(256 << 10, 4097));
	assert_false(is_accepted(512, 8));
	assert_false(is_accepted(512 << 10, 2));
	assert_false(is_accepted(3072, 4));
	assert_false(is_accepted(1024, 1));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_current_generation_counts),
		cmocka_unit_test(the_last_matching_rule_of_each_session_decides),
		cmocka_unit_test(the_name_of_a_span_takes_both_halves),
		cmocka_unit_test(events_from_outside_need_a_rule_that_names_them),
		cmocka_unit_test(the_monotonic_clock_is_flagged_only_where_it_is_used),
		cmocka_unit_test(a_rule_may_be_longer_than_this_version_knows),
		cmocka_unit_test(a_torn_rule_ends_the_list),
		cmocka_unit_test(a_session_with_an_impossible_ring_is_ignored),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
