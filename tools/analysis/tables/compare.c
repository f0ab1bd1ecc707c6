#include "tools/analysis/tables/compare.h"

#include <math.h>
#include <sys/param.h>

#include "tools/analysis/tables/match.h"
#include "tools/symbols/binary.h"
#include "tools/text/json.h"

/* One row of the result, which is also what its member "change" is written from. */
struct change {
	const struct table *table; /* as it was */
	const struct row_pair *pair;
	double size; /* 0 if nothing changed */
	int rank;
	struct change *first_child;
	struct change *next_sibling;
};

struct comparison {
	struct report *report;
	struct table *table;
	const struct table *original;
	int first_figure;
	/* The row that is being made, and its columns. */
	struct column *columns;
	union cell *cells;
	size_t width;
};

static void add_change_json(struct buffer *out, const void *value)
{
	const struct change *change = value;
	const struct table *table = change->table;

	json_open_object(out, NULL);
	for (size_t i = 0; i < table->width; i++) {
		if (column_is_figure(&table->columns[i]))
			cell_add_json(out, table->columns[i].key,
				      signed_type(table->columns[i].type),
				      row_pair_change(change->pair, table, i));
	}
	json_close_object(out);
}

/* The first figure ranks a row. Any other change still puts it ahead of the rows that have none. */
static double size_of(const struct table *table, const struct row_pair *pair)
{
	bool has_changed = !pair->now || !pair->before;
	int first = table_first_figure(table);
	double size = 0;

	for (size_t i = 0; i < table->width; i++) {
		union cell change = { 0 };

		if (column_is_figure(&table->columns[i]))
			change = row_pair_change(pair, table, i);
		if (change.number == UNKNOWN_FIGURE)
			continue;
		has_changed |= change.number != 0;
		if ((int)i == first)
			size = fabs(
				figure_value(signed_type(table->columns[i].type), change.number));
	}
	return size + has_changed;
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *one = *(struct change *const *)left;
	const struct change *other = *(struct change *const *)right;

	if (one->rank != other->rank && !one->size == !other->size)
		return one->rank - other->rank;
	if (one->size != other->size)
		return one->size > other->size ? -1 : 1;
	return one < other ? -1 : 1;
}

static void add_cell(struct comparison *comparison, struct column column, union cell cell)
{
	comparison->columns[comparison->width] = column;
	comparison->cells[comparison->width++] = cell;
}

static void add_text_cell(struct comparison *comparison, const char *title, enum cell_type type,
			  union cell cell)
{
	add_cell(comparison, (struct column){ "", title, type, .is_text_only = true }, cell);
}

/* The text has the first figure in full, and the change of each other. */
static void add_changes(struct comparison *comparison, const struct row_pair *pair)
{
	const struct table *table = comparison->original;

	for (size_t i = 0; i < table->width; i++) {
		const struct column *column = &table->columns[i];
		const char *title = column->title;

		if (!column_is_figure(column) || !title)
			continue;
		if ((int)i == comparison->first_figure) {
			add_text_cell(comparison, title, column->type,
				      row_figure(pair->now, table, i));
			add_text_cell(comparison, "WAS", column->type,
				      row_figure(pair->before, table, i));
			title = "CHANGE";
		}
		add_text_cell(comparison, title, signed_type(column->type),
			      row_pair_change(pair, table, i));
	}
	add_text_cell(comparison, "", CELL_TEXT,
		      (union cell){ .text = !pair->now	  ? "gone" :
					    !pair->before ? "new" :
							    "" });
}

/* A share or a histogram comes before the keys, and describes the figures of a single row. */
static void add_originals(struct comparison *comparison, const struct row_pair *pair)
{
	const struct table *table = comparison->original;
	bool is_among_figures = true;

	for (size_t i = 0; i < table->width; i++) {
		struct column column = table->columns[i];
		union cell cell = (pair->now ?: pair->before)[i];
		bool is_of_figures;

		is_among_figures &= !column_is_key(&column);
		is_of_figures = is_among_figures && column.type == CELL_PREFORMATTED;
		if (column_is_figure(&column))
			cell = row_figure(pair->now, table, i);
		else if (is_of_figures && (!pair->now || pair->is_combined))
			cell.preformatted = NULL;
		if (column_is_figure(&column) || is_of_figures || column.type == CELL_TIME)
			column.title = NULL;
		add_cell(comparison, column, cell);
	}
}

static void make_row(struct comparison *comparison, const struct change *change)
{
	const struct row_pair *pair = change->pair;
	struct json_writer writer = { add_change_json, change };

	comparison->width = 0;
	add_cell(comparison,
		 (struct column){ "size of change", NULL, CELL_REAL, .is_text_only = true },
		 real_cell(change->size));
	add_changes(comparison, pair);
	add_originals(comparison, pair);
	add_cell(comparison, (struct column){ "match", NULL, .type = CELL_TEXT },
		 (union cell){ .text = !pair->now    ? "gone" :
				       !pair->before ? "new" :
						       "both" });
	add_cell(comparison, (struct column){ "change", NULL, .type = CELL_JSON },
		 (union cell){ .writer = arena_copy(&comparison->report->arena, &writer,
						    sizeof(writer)) });
}

static void add_rows(struct comparison *comparison, const struct change *change)
{
	for (; change; change = change->next_sibling) {
		make_row(comparison, change);
		comparison->table->width = comparison->width;
		table_add(comparison->report, comparison->table, comparison->cells);
		add_rows(comparison, change->first_child);
	}
}

/* Links the rows of each parent, the largest change first. Returns the first at the top. */
static struct change *rank(struct change *changes, struct row_pairs pairs)
{
	struct change **order = xcalloc(pairs.count, sizeof(void *));
	struct change *first = NULL;

	for (size_t i = 0; i < pairs.count; i++)
		order[i] = &changes[i];
	qsort(order, pairs.count, sizeof(void *), compare_changes);
	for (size_t i = pairs.count; i--;) {
		const struct row_pair *parent = order[i]->pair->parent;
		struct change **list = parent ? &changes[parent - pairs.items].first_child : &first;

		order[i]->next_sibling = *list;
		*list = order[i];
	}
	free(order);
	return first;
}

static void compare_table(struct report *report, struct table *table, size_t top)
{
	struct row_pairs pairs = table_match(report, table, report->baseline, MATCH_TWO_RUNS);
	struct change *changes = arena_alloc(&report->arena, pairs.count * sizeof(*changes));
	const struct table *earlier = report_find_table(report->baseline, table->key);
	/* Each column at most twice, with five more and the one that ends them. */
	size_t room = 2 * table->width + 7;
	struct comparison comparison = {
		report,
		table,
		arena_copy(&report->arena, table, sizeof(*table)),
		table_first_figure(table),
		arena_alloc(&report->arena, room * sizeof(struct column)),
		.cells = arena_alloc(&report->arena, room * sizeof(union cell)),
	};
	size_t changed = 0;

	if (!pairs.count)
		return;
	for (size_t i = 0; i < pairs.count; i++) {
		const struct row_pair *pair = &pairs.items[i];

		changes[i] =
			(struct change){ comparison.original, .pair = pair, size_of(table, pair) };
		if (table->rank_of)
			changes[i].rank = table->rank_of(pair->now ?: pair->before);
		changed += changes[i].size > 0;
	}
	table->columns = comparison.columns;
	table->rows = NULL;
	table->count = 0;
	add_rows(&comparison, rank(changes, pairs));
	table->is_json_only &= !table->is_for_comparison && (!earlier || earlier->is_json_only);
	if (top == SIZE_MAX)
		return;
	if (table_find_column(table, "depth") >= 0)
		table_prune(report, table, "size of change",
			    MIN(changed, MIN(top, changed) * TREE_ROWS_PER_TOP));
	else
		table->shown = MIN(changed, top);
	for (size_t i = table->shown; i < table->count; i++)
		table->unchanged += !table->rows[i][0].number;
	table->is_json_only |= !changed;
}

static bool has_keys(const struct table *table)
{
	for (size_t i = 0; i < table->width; i++) {
		if (column_is_key(&table->columns[i]))
			return true;
	}
	return false;
}

double total_percent_change(const struct total *total)
{
	double before = figure_value(total->type, total->before);
	double change = figure_value(total->type, total->number) - before;

	return change == 0 ? 0 : 100 * change / fabs(before);
}

/* Its rows have different units, so they are aligned here. */
static union cell total_cell(struct report *report, enum cell_type type, uint64_t number)
{
	return (union cell){ .text = report_format(report, "%11s",
						   report_figure(report, type, number)) };
}

static void add_total_row(struct report *report, struct table *table, const struct total *total)
{
	double percent = total_percent_change(total);
	union cell change = figure_change(total->type, total->number, total->before);

	TABLE_ADD(report, table, total_cell(report, total->type, total->number),
		  total_cell(report, total->type, total->before),
		  total_cell(report, signed_type(total->type), change.number),
		  { .text = change.number == UNKNOWN_FIGURE || isinf(percent) ?
				    "" :
				    report_format(report, "%+6.1f%%", percent) },
		  { .text = total->key });
}

/* Returns a table of those that changed, which is not yet in the report's list. */
static struct table *compare_totals(struct report *report, bool has_data)
{
	static const struct column columns[] = {
		{ "now", "        NOW", .type = CELL_TEXT },
		{ "was", "        WAS", .type = CELL_TEXT },
		{ "change", "     CHANGE", .type = CELL_TEXT },
		{ "percent", "", .type = CELL_TEXT },
		{ "name", "TOTAL", .type = CELL_TEXT },
	};
	struct table *table = arena_alloc(&report->arena, sizeof(*table));

	*table = (struct table){ report->tables, "totals", .columns = columns,
				 .width = ARRAY_SIZE(columns), .is_text_only = true };
	for (size_t i = 0; i < report->total_count; i++) {
		struct total *total = &report->totals[i];
		const struct total *before = report_find_total(report->baseline, total->key);

		total->before = has_data && before ? before->number : UNKNOWN_FIGURE;
		if (has_data && total->before != total->number)
			add_total_row(report, table, total);
	}
	return table;
}

static bool has_note(const struct report *report, const char *note)
{
	for (size_t i = 0; i < report->note_count; i++) {
		if (strcmp(report->notes[i], note) == 0)
			return true;
	}
	return false;
}

/* Of those whose names were wanted so far. */
static const struct module *find_missing_binary(const struct report *report)
{
	FOR_EACH_VALUE(const struct module, module, &report->analysis->symbols.modules) {
		if (module->path[0] == '/' && module->binary && !module->binary->file_count)
			return module;
	}
	return NULL;
}

void report_compare(struct report *report, const struct report *baseline, size_t top)
{
	/* Leaks that escaped their suppression in the baseline would make up for new ones. */
	bool has_data = !report->has_no_data && !baseline->has_no_data &&
			!(baseline->analysis->suppressions && find_missing_binary(baseline));
	const struct module *missing;
	struct table *totals;

	report->baseline = baseline;
	totals = compare_totals(report, has_data);
	for (struct table *table = report->tables; table; table = table->next) {
		const struct table *earlier = report_find_table(baseline, table->key);

		if (has_data && has_keys(table) && !table->is_unknown &&
		    !(earlier && earlier->is_unknown)) {
			compare_table(report, table, top);
			continue;
		}
		table->shown = MIN(table->shown, top);
		table->is_json_only |= has_data;
	}
	report->tables = totals;
	report_note(report, "Baseline: %s", baseline->headline);
	for (size_t i = 0; i < baseline->note_count; i++) {
		if (!has_note(report, baseline->notes[i]))
			report_note(report, "Baseline: %s", baseline->notes[i]);
	}
	missing = find_missing_binary(baseline);
	if (missing)
		report_note(
			report,
			"Without the baseline's %s, its stacks %s. Next time, give --keep-binaries as you make the baseline.",
			missing->name, has_data ? "are matched by a guess" : "have no names");
	if (!totals->count)
		report_note(report, has_data ? "No total has changed." :
					       "So the two runs cannot be compared.");
}
