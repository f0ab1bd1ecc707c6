/* The hash tables, the histogram and the shortening of names, against plain models. */
#include "tests/unit/unit.h"

#include "tools/analysis/reports/histogram.h"
#include "tools/common/dictionary.h"
#include "tools/symbols/stack-text.h"

#define KEYS 500
#define SAMPLES 5001

static void map_holds_what_an_array_would(void **state)
{
	struct pair {
		uint64_t key, value;
	} * pair;
	struct map map = MAP_OF(struct pair);
	uint64_t model[KEYS] = { 0 };
	uint64_t seed = 1;
	size_t count = 0;

	(void)state;
	for (uint64_t turn = 1; turn < 200000; turn++) {
		size_t index = random_bits(&seed) % KEYS;
		uint64_t key = (index - 1) << (index % 3 * 16);

		pair = map_find(&map, key);
		assert_int_equal(pair ? pair->value : 0, model[index]);
		if (pair && random_bits(&seed) % 2) {
			map_remove(&map, pair);
			model[index] = 0;
			count--;
		} else {
			count += !pair;
			*(struct pair *)map_get(&map, key) =
				(struct pair){ key, model[index] = turn };
		}
		assert_int_equal(map.count, count);
	}
	MAP_FOR_EACH(pair, &map) {
		assert_int_equal(map_key(pair), pair->key);
		count--;
	}
	assert_int_equal(count, 0);
	map_free(&map);
}

static void dictionary_tells_keys_apart_by_every_byte_and_by_length(void **state)
{
	struct dictionary dictionary = { 0 };

	(void)state;
	for (int pass = 0; pass < 2; pass++) {
		size_t index = 0;

		for (size_t length = 0; length < 40; length++) {
			for (size_t marked = 0; marked <= length; marked++) {
				char key[41] = { 0 };

				key[marked] = 1;
				assert_int_equal(dictionary_index(dictionary_get(&dictionary, key,
										 length, 1)),
						 index++);
			}
		}
	}
	dictionary_free(&dictionary);
}

static void percentiles_are_within_their_stated_error(void **state)
{
	uint64_t seed = 2;

	(void)state;
	for (int shift = 0; shift < 48; shift += 4) {
		struct histogram histogram = { 0 };
		uint64_t sorted[SAMPLES];

		for (size_t i = 0; i < SAMPLES; i++) {
			sorted[i] = (i ? sorted[i - 1] : 0) +
				    random_bits(&seed) % (UINT64_C(2) << shift);
			histogram_add(&histogram, sorted[i]);
		}
		for (unsigned int percent = 1; percent <= 100; percent++) {
			uint64_t exact = sorted[(SAMPLES * percent + 99) / 100 - 1];

			assert_in_range(histogram_percentile(&histogram, percent),
					exact - exact / 250, exact + exact / 250);
		}
		map_free(&histogram.buckets);
	}
}

static void short_names_keep_scopes_and_operators(void **state)
{
	static const char *const cases[][2] = {
		{ "plain", "plain" },
		{ "void std::vector<int, std::allocator<int> >::grow<int const&>(int const&)",
		  "std::vector::grow" },
		{ "(anonymous namespace)::Pool::size() const", "Pool::size" },
		{ "operator new[](unsigned long)", "operator new[]" },
		{ "a::operator<<(std::function<void (int)>)", "a::operator<<" },
		{ "a::operator->() const", "a::operator->" },
		{ "a::f() const::{lambda(int)#1}::operator()(int) const",
		  "a::f::{lambda#1}::operator()" },
		{ "std::vector<unary_operator>::clear()", "std::vector::clear" },
		{ "operator_table make_operator<int>(int)", "make_operator" },
		{ "f(int) [clone .cold]", "f" },
		{ "<", "<" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct buffer out = { 0 };

		stack_add_short_name(&out, cases[i][0]);
		buffer_add_byte(&out, '\0');
		assert_string_equal(out.data, cases[i][1]);
		free(out.data);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(map_holds_what_an_array_would),
		cmocka_unit_test(dictionary_tells_keys_apart_by_every_byte_and_by_length),
		cmocka_unit_test(percentiles_are_within_their_stated_error),
		cmocka_unit_test(short_names_keep_scopes_and_operators),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
