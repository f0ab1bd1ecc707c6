/* The matching of two tables' rows, against a plain model. */
#include "tests/unit/unit.h"

#include "tools/analysis/tables/match.h"

#define NAMES 12

enum { SUM, MAXIMUM, MEAN, NAME };

static const struct column columns[] = {
	[SUM] = { "sum", NULL, .type = CELL_SIGNED_BYTES },
	[MAXIMUM] = { "maximum", NULL, CELL_COUNT, .role = COLUMN_MAXIMUM },
	[MEAN] = { "mean", NULL, CELL_COUNT, .role = COLUMN_AVERAGE },
	[NAME] = { "name", NULL, CELL_TEXT, .role = COLUMN_LOOSE_KEY },
	{ 0 },
};

static struct analysis analysis;

struct model {
	int64_t sum, maximum, rows;
};

static void add_random_rows(struct report *report, struct model *models, uint64_t *seed)
{
	struct table *table = report_table(report, "rows", NULL, columns);

	for (size_t left = random_below(seed, 20); left; left--) {
		int name = (int)random_below(seed, NAMES);
		int64_t value = (int64_t)random_below(seed, 1000);

		TABLE_ADD(report, table, { .change = value - 500 }, { value }, { value },
			  { .text = report_format(report, "%c[%d]", 'a' + name,
						  (int)random_below(seed, 9999)) });
		models[name].sum += value - 500;
		models[name].maximum = value > models[name].maximum ? value : models[name].maximum;
		models[name].rows++;
	}
}

static void each_key_has_one_pair_with_its_whole_change(void **state)
{
	(void)state;
	for (uint64_t turn = 0, seed = 1; turn < 2000; turn++) {
		struct report now = { .analysis = &analysis }, before = { .analysis = &analysis };
		struct model later[NAMES] = { 0 }, earlier[NAMES] = { 0 };
		struct row_pairs pairs;
		size_t names = 0;

		add_random_rows(&now, later, &seed);
		add_random_rows(&before, earlier, &seed);
		pairs = table_match(&now, now.tables, &before, MATCH_TWO_RUNS);
		for (size_t i = 0; i < NAMES; i++)
			names += later[i].rows || earlier[i].rows;
		assert_int_equal(pairs.count, names);
		for (size_t i = 0; i < pairs.count; i++) {
			const struct row_pair *pair = &pairs.items[i];
			int name = *(pair->now ?: pair->before)[NAME].text - 'a';
			const struct model *one = &later[name], *other = &earlier[name];
			uint64_t growth = one->maximum - other->maximum;

			assert_int_equal(!pair->now, !one->rows);
			assert_int_equal(!pair->before, !other->rows);
			assert_int_equal(row_pair_change(pair, now.tables, SUM).change,
					 one->sum - other->sum);
			assert_int_equal(row_pair_change(pair, now.tables, MAXIMUM).number, growth);
			assert_int_equal(row_pair_change(pair, now.tables, MEAN).number,
					 one->rows == 1 && other->rows == 1 ? growth :
									      UNKNOWN_FIGURE);
		}
		report_free(&now);
		report_free(&before);
	}
}

static bool match(const char *one, const char *other, enum match_kind kind)
{
	struct report now = { .analysis = &analysis }, before = { .analysis = &analysis };
	size_t count;

	TABLE_ADD(&now, report_table(&now, "rows", NULL, columns), [NAME] = { .text = one });
	TABLE_ADD(&before,
		  report_table(&before, "rows", NULL, columns), [NAME] = { .text = other });
	count = table_match(&now, now.tables, &before, kind).count;
	report_free(&now);
	report_free(&before);
	return count == 1;
}

static void only_what_varies_between_runs_is_ignored(void **state)
{
	static const char *const alike[][2] = {
		{ "0x7ffd1234", "0x55aa00" },
		{ "pipe:[123]", "pipe:[98765]" },
		{ "held by sh[12/13]", "held by sh[40/44]" },
		{ "/proc/12/task/13/stat", "/proc/40/task/44/stat" },
		{ "tcp [::1]:40000", "tcp [::1]:51234" },
		{ "/tmp/ccA1b2c3.s", "/tmp/ccZzYyXx.s" },
		{ "/tmp/tmpab_cdefg/db", "/tmp/tmp0123wxyz/db" },
		{ "/srv/out.tmp.123", "/srv/out.tmp.456" },
	};
	static const char *const unlike[][2] = {
		{ "tcp 10.0.0.1:80", "tcp 10.0.0.1:443" },
		{ "tcp 10.0.0.1:40000", "tcp 10.0.0.2:40000" },
		{ "tcp [::1]:80", "tcp [::2]:80" },
		{ "tcp [2001:db8::1]:80", "tcp [2001:db8::2]:80" },
		{ "/data/part1", "/data/part2" },
		{ "/srv/templates/page1", "/srv/templates/page2" },
		{ "/srv/page1.tmpl", "/srv/page2.tmpl" },
		{ "/tmp/input", "/tmp/output" },
		{ "/tmp/ccA1b2c3.s", "/tmp/ccZzYyXx.o" },
		{ "table+8", "table+48" },
		{ "", NULL },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(alike); i++) {
		if (!match(alike[i][0], alike[i][1], MATCH_TWO_RUNS) ||
		    match(alike[i][0], alike[i][1], MATCH_ONE_RUN))
			fail_msg("%s", alike[i][0]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(unlike); i++) {
		if (match(unlike[i][0], unlike[i][1], MATCH_TWO_RUNS))
			fail_msg("%s", unlike[i][0]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_key_has_one_pair_with_its_whole_change),
		cmocka_unit_test(only_what_varies_between_runs_is_ignored),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
