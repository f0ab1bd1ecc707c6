#include "tools/analysis/tables/report.h"

#include <math.h>

union cell figure_change(enum cell_type type, uint64_t now, uint64_t before)
{
	double change = figure_value(type, now) - figure_value(type, before);

	if (now == UNKNOWN_FIGURE || before == UNKNOWN_FIGURE || !isfinite(change))
		return (union cell){ UNKNOWN_FIGURE };
	return cell_is_real(type) ? real_cell(change) : (union cell){ now - before };
}

struct table *report_table(struct report *report, const char *key, const char *title,
			   const struct column *columns)
{
	struct table **end = &report->tables;

	while (*end)
		end = &(*end)->next;
	*end = arena_alloc(&report->arena, sizeof(**end));
	**end = (struct table){ .key = key, .title = title, .columns = columns };
	while (columns[(*end)->width].key)
		(*end)->width++;
	return *end;
}

void table_add(struct report *report, struct table *table, const union cell *row)
{
	table->rows = arena_extend(&report->arena, table->rows, table->count, sizeof(void *));
	table->rows[table->count] = arena_copy(&report->arena, row, table->width * sizeof(*row));
	table->shown = ++table->count;
}

const struct table *report_find_table(const struct report *report, const char *key)
{
	const struct table *table = report->tables;

	while (table && strcmp(table->key, key) != 0)
		table = table->next;
	return table;
}

int table_find_column(const struct table *table, const char *key)
{
	for (size_t i = 0; i < table->width; i++) {
		if (strcmp(table->columns[i].key, key) == 0)
			return (int)i;
	}
	return -1;
}

int table_first_figure(const struct table *table)
{
	for (size_t i = 0; i < table->width; i++) {
		if (column_is_figure(&table->columns[i]))
			return (int)i;
	}
	return -1;
}

/* A trace without stacks needs no column for them. Nor does one with an empty title and no text. */
bool table_shows_column(const struct table *table, size_t column)
{
	const char *title = table->columns[column].title;
	enum cell_type type = table->columns[column].type;
	bool has_content = type != CELL_STACK && (type != CELL_TEXT || !title || *title);

	for (size_t row = 0; !has_content && row < table->shown; row++) {
		union cell cell = table->rows[row][column];

		has_content = cell.text && (type == CELL_STACK || *cell.text);
	}
	return title && has_content;
}

struct sorting {
	const struct table *table;
	size_t first_column;
};

/* What is unknown is the least. */
static uint64_t rank_of(enum cell_type type, union cell cell)
{
	if (cell_is_real(type) && cell.number != UNKNOWN_FIGURE)
		return cell.real < 0 ? ~cell.number : cell.number + UNKNOWN_FIGURE;
	if (cell_is_signed(type))
		return cell.number - UNKNOWN_FIGURE;
	return cell.number == UNKNOWN_FIGURE ? 0 : cell.number;
}

/* Ties keep their order. */
static int compare_rows(const void *left, const void *right, void *context)
{
	const struct sorting *sorting = context;
	const struct table *table = sorting->table;
	size_t one = *(const size_t *)left;
	size_t other = *(const size_t *)right;

	for (size_t i = sorting->first_column; i < table->width; i++) {
		enum cell_type type = table->columns[i].type;
		uint64_t first = rank_of(type, table->rows[one][i]);
		uint64_t second = rank_of(type, table->rows[other][i]);

		if (type <= CELL_TIME && first != second)
			return (first > second) != (type == CELL_TIME) ? -1 : 1;
	}
	return one < other ? -1 : 1;
}

/* The indexes of the rows, the greatest first. */
static size_t *sorted_order(const struct table *table, size_t first_column)
{
	size_t *order = xcalloc(table->count + 1, sizeof(*order));

	for (size_t i = 0; i < table->count; i++)
		order[i] = i;
	qsort_r(order, table->count, sizeof(*order), compare_rows,
		&(struct sorting){ table, first_column });
	return order;
}

static void reorder(struct report *report, struct table *table, const size_t *order)
{
	union cell **before =
		arena_copy(&report->arena, table->rows, table->count * sizeof(void *));

	for (size_t i = 0; i < table->count; i++)
		table->rows[i] = before[order[i]];
}

void table_sort(struct report *report, struct table *table)
{
	size_t *order = sorted_order(table, 0);

	reorder(report, table, order);
	table->shown = table->count < report->analysis->top ? table->count : report->analysis->top;
	free(order);
}

/* A root is its own parent. */
static size_t *find_parents(const struct table *table)
{
	size_t *parents = xcalloc(table->count + 1, sizeof(*parents));
	int depth = table_find_column(table, "depth");

	for (size_t i = 0; i < table->count; i++) {
		uint64_t own = table->rows[i][depth].number;

		parents[i] = own ? i - 1 : i;
		while (own && table->rows[parents[i]][depth].number >= own)
			parents[i] = parents[parents[i]];
	}
	return parents;
}

void table_prune(struct report *report, struct table *table, const char *key, size_t max)
{
	size_t *order = sorted_order(table, table_find_column(table, key));
	size_t *parents = find_parents(table);
	bool *is_shown = xcalloc(table->count + 1, sizeof(*is_shown));
	size_t placed = 0;

	table->shown = 0;
	for (size_t i = 0; i < table->count && table->shown < max; i++) {
		for (size_t row = order[i]; !is_shown[row]; row = parents[row]) {
			is_shown[row] = true;
			table->shown++;
		}
	}
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < table->count; i++) {
			if (is_shown[i] == !pass)
				order[placed++] = i;
		}
	}
	reorder(report, table, order);
	free(is_shown);
	free(parents);
	free(order);
}
