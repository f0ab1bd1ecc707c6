/* Durations in buckets that are under 1% wide, so that percentiles need no list of them all. */
#ifndef LTTCTF_ANALYSIS_REPORTS_HISTOGRAM_H
#define LTTCTF_ANALYSIS_REPORTS_HISTOGRAM_H

#include "tools/common/buffer.h"
#include "tools/common/map.h"

/* Starts as { 0 }. */
struct histogram {
	struct map buckets;
	uint64_t count;
	uint64_t total;
	uint64_t min;
	uint64_t max;
};

void histogram_add(struct histogram *histogram, uint64_t value);

void histogram_merge(struct histogram *to, const struct histogram *more);

/* What was added to `earlier` to make `now`. Its extremes are only as exact as its buckets. */
struct histogram histogram_since(const struct histogram *now, const struct histogram *earlier);

/* How many values are in buckets whose middle does not exceed the bound. */
uint64_t histogram_count_up_to(const struct histogram *histogram, uint64_t bound);

/* The least value that this share of them do not exceed, to within 0.4%. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent);

/* By powers of two: a row of bars, and [{"from_ns":…,"count":…},…]. */
void histogram_add_bars(struct buffer *out, const struct histogram *histogram);
void histogram_add_json(struct buffer *out, const struct histogram *histogram);

#endif
