/* What identifies a row, when the rows of two tables are matched. */
#ifndef LTTCTF_ANALYSIS_TABLES_ROW_KEYS_H
#define LTTCTF_ANALYSIS_TABLES_ROW_KEYS_H

#include "tools/analysis/tables/report.h"

/* One of the two tables. It starts with its first three members. */
struct row_keys {
	bool is_one_run; /* both are of one analysis */
	const struct analysis *analysis;
	const struct row_keys *other;
	struct map modules; /* what the other run has of each */
	struct dictionary words; /* in its loose keys */

	/* Of the last row. */
	struct buffer key;
	/* Its places in modules that were rebuilt. memcmp() puts those of one key in source order.
	 */
	struct buffer lines;
};

/* Call it for both tables before making any key. `table` may be NULL. */
void row_keys_start(struct row_keys *keys, const struct table *table);

/* Sets `key` and `lines`. What varies in a loose key's text is replaced by `*` in the row too. */
void row_keys_make(struct row_keys *keys, const struct table *table, union cell *row,
		   struct arena *arena);

void row_keys_free(struct row_keys *keys);

#endif
