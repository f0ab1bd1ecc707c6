/* Matches the rows of two reports of one kind, by their key columns. */
#ifndef LTTCTF_ANALYSIS_TABLES_MATCH_H
#define LTTCTF_ANALYSIS_TABLES_MATCH_H

#include "tools/analysis/tables/report.h"

enum match_kind {
	/* Both are of one analysis, which still has the processes and threads of the earlier. */
	MATCH_ONE_RUN,
	/* Pids, addresses, ports, temporary names and source lines may all have changed. */
	MATCH_TWO_RUNS,
};

/*
 * Both rows have the columns of the later table. Rows of one report that have the same key are
 * combined into one, which has the other cells of the first.
 */
struct row_pair {
	const union cell *now; /* NULL if the row has gone */
	const union cell *before; /* NULL if it is new */
	const struct row_pair *parent; /* in a tree; it comes earlier */
	bool is_combined;
};

struct row_pairs {
	struct row_pair *items;
	size_t count;
};

/*
 * Pairs all rows of the report's table with those of the same table in the earlier report. A tree
 * must show all its rows. The result is in the report's arena, and points into both reports.
 */
struct row_pairs table_match(struct report *report, const struct table *table,
			     const struct report *earlier, enum match_kind kind);

/* A figure of a row that may be NULL. What is not there has a sum of 0, but no median. */
union cell row_figure(const union cell *row, const struct table *table, size_t column);

/* Of a figure, as a signed cell. It is UNKNOWN_FIGURE for, say, the median of a row that is new. */
union cell row_pair_change(const struct row_pair *pair, const struct table *table, size_t column);

#endif
