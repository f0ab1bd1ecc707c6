/*
 * The rows of each view, summed over all that a feed has given. Each set of traces has an analysis
 * of its own. Its reports are made again at each update, and for the last time when the set goes.
 */
#ifndef LTTCTF_LIVE_FIGURES_H
#define LTTCTF_LIVE_FIGURES_H

#include "tools/analysis/reports/histogram.h"
#include "tools/live/feed.h"
#include "tools/live/views.h"

struct row_sums {
	uint64_t figures[MAX_FIGURES];
	struct histogram durations;
};

struct live_row {
	const char *labels[MAX_LABELS]; /* printable, and of a bounded length */
	struct row_sums now;
	struct row_sums before; /* at the update before */
	struct row_sums closed; /* of the sets that have gone */
};

/* Starts as { 0 }, and must not move. */
struct figures {
	size_t max_rows; /* of a view; any further labels share the row OTHER_NAME */
	struct feed *feed;
	struct dictionary rows[VIEW_COUNT]; /* struct live_row, which stay for good */
	struct dictionary notices; /* its keys say what cannot be seen in some program */
	bool has_reused_keys;
	bool has_sampled_heap; /* so its figures are estimates */

	/* These are as of the last update. */
	uint64_t updated_ns;
	uint64_t interval_ns; /* since the one before */
	uint64_t elapsed_ns;
	uint64_t events;
	uint64_t new_events;
	uint64_t lost;
	uint64_t new_lost;
};

/* Makes it the listener of the feed, which must be freed first. */
void figures_start(struct figures *figures, struct feed *feed, size_t max_rows);
void figures_update(struct figures *figures);
void figures_free(struct figures *figures);

/* Adds the reasons, apart from losses, why the figures may be short or wrong. */
void figures_add_warnings(const struct figures *figures, struct pairs *warnings);

/* The text of a report's cell, and the label of a row for that text, with its terminator. */
const char *figures_label_in(const struct table *table, const union cell *cells, const char *key);
void figures_add_label(struct buffer *out, const char *label);

static inline const struct dictionary *figures_rows(const struct figures *figures,
						    const struct view *view)
{
	return &figures->rows[view - views];
}

static inline int64_t row_change(const struct live_row *row, size_t figure)
{
	return (int64_t)(row->now.figures[figure] - row->before.figures[figure]);
}

static inline double figures_per_second(const struct figures *figures, int64_t change)
{
	return figures->interval_ns ? (double)change * 1e9 / (double)figures->interval_ns : 0;
}

#endif
