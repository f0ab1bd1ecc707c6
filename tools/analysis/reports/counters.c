/* report counters: the lowest level of each counter, its mean over time, and its highest. */
#include "tools/analysis/analyzers/counters.h"

#include <math.h>

#include "tools/analysis/tables/report.h"
#include "tools/common/units.h"
#include "tools/text/json.h"

/* A double holds every whole number up to this. */
#define LARGEST_EXACT 0x1p53

static union cell level_cell(struct report *report, double level)
{
	bool is_whole = fabs(level) <= LARGEST_EXACT &&
			(fabs(level) >= 1000 || level == (double)(int64_t)level);
	struct buffer json = { 0 };
	struct preformatted cell;

	json_add_real(&json, NULL, level);
	cell.json = format_move_to(&report->arena, &json);
	cell.text = is_whole ? report_format(report, "%s%s", level < 0 ? "-" : "",
					     format_count((uint64_t)(fabs(level) + 0.5)).text) :
			       report_format(report, "%.4g", level);
	return (union cell){ .preformatted = arena_copy(&report->arena, &cell, sizeof(cell)) };
}

static void write_counters(void *state, struct report *report)
{
	static const struct column columns[] = {
		{ "updates", "UPDATES", CELL_COUNT },
		{ "min", "MIN", CELL_PREFORMATTED },
		{ "mean", "MEAN", CELL_PREFORMATTED },
		{ "max", "MAX", CELL_PREFORMATTED },
		{ "last", "LAST", CELL_PREFORMATTED },
		{ "held_ns", NULL, CELL_DURATION },
		{ "processes", NULL, CELL_COUNT },
		{ "name", "COUNTER", CELL_TEXT, COLUMN_KEY },
		{ "program", "PROGRAM", CELL_TEXT, COLUMN_KEY },
		{ 0 },
	};
	struct table *table = report_table(report, "counters", NULL, columns);
	struct counters *counters = state;
	bool has_several_processes = false;
	uint64_t updates = 0;

	counters_advance(counters);
	FOR_EACH_VALUE(const struct counter, counter, &counters->all) {
		TABLE_ADD(report, table, { counter->updates }, level_cell(report, counter->min),
			  counter->held_ns ?
				  level_cell(report, counter->area / (double)counter->held_ns) :
				  (union cell){ 0 },
			  level_cell(report, counter->max), level_cell(report, counter->last),
			  { counter->held_ns }, { counter->processes },
			  { .text = counter->label->text }, { .text = counter->program });
		updates += counter->updates;
		has_several_processes |= counter->processes > 1;
	}
	table_sort(report, table);
	report_total(report, "counters", table->count);
	report_total(report, "updates", updates);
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
