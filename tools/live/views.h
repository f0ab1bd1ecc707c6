/* What `top` and `metrics` show. Each view names a table of a report, and some of its columns. */
#ifndef LTTCTF_LIVE_VIEWS_H
#define LTTCTF_LIVE_VIEWS_H

#include "tools/analysis/tables/report.h"

#define MAX_LABELS 2
#define MAX_FIGURES 6

/* A column that says what a row is about. */
struct view_label {
	const char *column;
	const char *key; /* in JSON, and for Prometheus */
	const char *title;
};

struct view_figure {
	const char *key; /* of the column, and in JSON */
	const char *title;
	enum cell_type type;
	const char *metric; /* without "lttctf_"; NULL if Prometheus does not get it */
	const char *help;
	bool is_level; /* it may fall; any other figure is a sum since the start */
};

/* A table that has stacks for the rows of a view. */
struct view_stacks {
	const char *table;
	const char
		*label; /* the column with the row's first label; NULL for the stack's function */
	const char *weight;
	const char *caption; /* follows the weight */
	bool keeps_largest; /* of the weights of one stack, and not their sum */
};

/* Each list ends at its first empty member. */
struct view {
	const char *name;
	const struct report_kind *kind;
	const char *table;
	bool (*takes)(const char *label); /* NULL for every row */
	struct view_label labels[MAX_LABELS + 1];
	/* Rows are sorted by the first. The second is a count, which gives their rate. */
	struct view_figure figures[MAX_FIGURES + 1];
	const char *histogram_metric; /* NULL unless its rows have durations */
	const char *histogram_help;
	struct view_stacks stacks[3];
	const char *if_empty;
};

#define VIEW_COUNT 8
extern const struct view views[VIEW_COUNT];

#define FOR_EACH_LABEL(at, view) for (size_t at = 0; (view)->labels[at].key; (at)++)
#define FOR_EACH_FIGURE(at, view) for (size_t at = 0; (view)->figures[at].key; (at)++)

/* Ignores case. Returns NULL if there is none. */
const struct view *view_named(const char *name);

#endif
