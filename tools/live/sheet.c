#include "tools/live/sheet.h"

#include <math.h>

#define NO_VALUE (-INFINITY)

static void add_cell(struct sheet *sheet, struct sheet_line *line, const char *title, bool is_rate,
		     enum cell_type type, double value)
{
	struct sheet_column *column = &sheet->columns[sheet->width];

	snprintf(column->title, sizeof(column->title), "%s%s", title, is_rate ? "/S" : "");
	column->type = type;
	line->values[sheet->width++] = value;
}

/* Whatever happened at all must not look like nothing. */
static int64_t rate_of(const struct figures *figures, int64_t change)
{
	double rate = figures_per_second(figures, change);

	return (int64_t)(rate + (rate < 0 ? -0.5 : 0.5)) ?: (change > 0) - (change < 0);
}

static void add_percentile(struct sheet *sheet, struct sheet_line *line, const char *title,
			   const struct histogram *durations, unsigned int percent)
{
	add_cell(sheet, line, title, false, CELL_DURATION,
		 durations->count ? (double)histogram_percentile(durations, percent) : NO_VALUE);
}

/* It sets the sheet's columns too. */
static void fill_line(struct sheet *sheet, struct sheet_line *line, const struct figures *figures,
		      const struct view *view, bool shows_totals)
{
	const struct live_row *row = line->row;

	sheet->width = 0;
	FOR_EACH_FIGURE(i, view) {
		const struct view_figure *figure = &view->figures[i];
		double rate = figure->type == CELL_REAL ?
				      0 :
				      (double)rate_of(figures, row_change(row, i));
		bool is_rate = !shows_totals && !figure->is_level;

		add_cell(sheet, line, figure->title, is_rate, figure->type,
			 is_rate ? rate : figure_value(figure->type, row->now.figures[i]));
		if (figure->is_level && figure->type == CELL_BYTES && !shows_totals)
			add_cell(sheet, line, "GROWTH", true, CELL_SIGNED_BYTES, rate);
	}
	if (view->histogram_metric) {
		struct histogram recent =
			histogram_since(&row->now.durations, &row->before.durations);
		const struct histogram *shown = shows_totals ? &row->now.durations : &recent;

		add_percentile(sheet, line, "P50", shown, 50);
		add_percentile(sheet, line, "P99", shown, 99);
		add_percentile(sheet, line, "MAX", shown, 100);
		map_free(&recent.buckets);
	}
}

static bool passes(const struct view *view, const struct live_row *row, const char *filter)
{
	FOR_EACH_LABEL(i, view) {
		if (strcasestr(row->labels[i], filter))
			return true;
	}
	return false;
}

/* Rows that were idle in the interval are in the order of their totals. */
static int compare_lines(const void *left, const void *right, void *context)
{
	const struct sheet_line *one = left;
	const struct sheet_line *other = right;
	const struct sheet *sheet = context;
	size_t column = sheet->sort_column;
	int order = 0;

	if (column < sheet->width)
		order = (other->values[column] > one->values[column]) - (other->values[column] < one->values[column]) ?:
				ctf_compare(other->row->now.figures[0], one->row->now.figures[0]);
	order = order ?: strcmp(one->row->labels[0], other->row->labels[0]);
	return sheet->is_reversed ? -order : order;
}

struct sheet sheet_make(const struct figures *figures, const struct view *view,
			const struct sheet_choice *choice)
{
	static const struct live_row no_row;
	const struct dictionary *rows = figures_rows(figures, view);
	struct sheet sheet = { .lines = xcalloc(rows->count, sizeof(*sheet.lines)),
			       .is_reversed = choice->is_reversed };

	fill_line(&sheet, &(struct sheet_line){ .row = &no_row }, figures, view,
		  choice->shows_totals);
	FOR_EACH_VALUE(const struct live_row, row, rows) {
		if (!passes(view, row, choice->filter))
			continue;
		sheet.lines[sheet.count].row = row;
		fill_line(&sheet, &sheet.lines[sheet.count++], figures, view, choice->shows_totals);
	}
	sheet.sort_column = choice->sort_column % (sheet.width + 1);
	qsort_r(sheet.lines, sheet.count, sizeof(*sheet.lines), compare_lines, &sheet);
	return sheet;
}

char *sheet_value_text(const struct sheet_column *column, double value)
{
	struct buffer text = { 0 };

	if (value == NO_VALUE)
		return xstrdup("-");
	cell_add_text(&text, &(struct analysis){ 0 }, column->type,
		      column->type == CELL_REAL ? real_cell(value) :
						  (union cell){ .change = (int64_t)value },
		      0);
	buffer_add_byte(&text, '\0');
	return text.data;
}
