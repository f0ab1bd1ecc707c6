/* report counters: the lowest level of each counter, its mean over time, and its highest. */
#include "tools/analysis/analyzers/counters.h"

#include "tools/analysis/tables/report.h"

/* The least of the column `min`, or the greatest of another. */
static void add_extreme(struct report *report, const struct table *table, const char *key)
{
	int column = table_find_column(table, key), name = table_find_column(table, "name");
	bool is_least = table->columns[column].role == COLUMN_MINIMUM;
	const union cell *best = NULL;
	struct total *total;

	for (size_t i = 0; i < table->count; i++) {
		const union cell *row = table->rows[i];

		if (row[column].number != UNKNOWN_FIGURE &&
		    (!best || (row[column].real < best[column].real) == is_least))
			best = row;
	}
	total = report_total(report, key, best ? best[column].number : UNKNOWN_FIGURE);
	total->type = CELL_REAL;
	total->remark = best ? report_format(report, "in %s", best[name].text) : NULL;
}

static void write_counters(void *state, struct report *report)
{
	static const struct column columns[] = {
		{ "updates", "UPDATES", .type = CELL_COUNT },
		{ "min", "MIN", CELL_REAL, .role = COLUMN_MINIMUM },
		{ "mean", "MEAN", CELL_REAL, .role = COLUMN_AVERAGE },
		{ "max", "MAX", CELL_REAL, .role = COLUMN_MAXIMUM },
		{ "last", "LAST", CELL_REAL, .role = COLUMN_AVERAGE },
		{ "held_ns", NULL, .type = CELL_DURATION },
		{ "processes", NULL, .type = CELL_COUNT },
		{ "name", "COUNTER", CELL_TEXT, .role = COLUMN_KEY },
		{ "program", "PROGRAM", CELL_TEXT, .role = COLUMN_KEY },
		{ 0 },
	};
	struct table *table = report_table(report, "counters", NULL, columns);
	struct counters *counters = state;
	bool has_several_processes = false;
	uint64_t updates = 0;

	counters_advance(counters);
	FOR_EACH_VALUE(const struct counter, counter, &counters->all) {
		TABLE_ADD(report, table, { counter->updates }, real_cell(counter->min),
			  counter->held_ns ?
				  real_cell(counter->area / counter_weight(counter->held_ns)) :
				  (union cell){ UNKNOWN_FIGURE },
			  real_cell(counter->max), real_cell(counter->last), { counter->held_ns },
			  { counter->processes }, { .text = counter->label->text },
			  { .text = counter->program });
		updates += counter->updates;
		has_several_processes |= counter->processes > 1;
	}
	table_sort(report, table);
	report_total(report, "counters", table->count);
	report_total(report, "updates", updates);
	add_extreme(report, table, "min");
	add_extreme(report, table, "mean");
	add_extreme(report, table, "max");
	report->has_no_data = !table->count;
	report->headline =
		table->count ?
			report_format(report, "%s had %s. The mean is over time.",
				      report_count(report, table->count, "counter", "counters"),
				      report_count(report, updates, "update", "updates")) :
			"The trace has no counters. They come from TRACEPOINT_COUNTER.";
	if (has_several_processes)
		report_note(
			report,
			"A row covers all the processes of its program, and does not add up their levels. --filter '$pid == N' chooses one.");
	if (counters->not_finite)
		report_note(report, "Left out: %s infinite or not a number.",
			    report_count(report, counters->not_finite, "value that was",
					 "values that were"));
}

const struct report_kind counters_report = {
	.name = "counters",
	.analyzer = &counter_analyzer,
	.write = write_counters,
	.patterns = "*,!libc:*,!@functions",
	.top = 10,
	.takes_any_events = true,
	.if_attached = "a counter is unknown until it is next set",
};
