/* One view as the screen of `top` has it: with rates or totals, filtered and sorted. */
#ifndef LTTCTF_LIVE_SHEET_H
#define LTTCTF_LIVE_SHEET_H

#include "tools/live/figures.h"

#define MAX_SHEET_COLUMNS (2 * MAX_FIGURES + 3)

struct sheet_column {
	char title[16];
	enum cell_type type;
};

struct sheet_line {
	const struct live_row *row;
	double values[MAX_SHEET_COLUMNS];
};

struct sheet_choice {
	bool shows_totals; /* since the start, and not the last interval's rates */
	const char *filter; /* which a label must contain, in any case */
	size_t sort_column; /* counted around the columns and then the label */
	bool is_reversed;
};

/* The caller frees `lines`. */
struct sheet {
	struct sheet_column columns[MAX_SHEET_COLUMNS];
	size_t width;
	size_t sort_column; /* `width` for the label */
	bool is_reversed;
	struct sheet_line *lines;
	size_t count;
};

struct sheet sheet_make(const struct figures *figures, const struct view *view,
			const struct sheet_choice *choice);

/* For the caller to free. */
char *sheet_value_text(const struct sheet_column *column, double value);

#endif
