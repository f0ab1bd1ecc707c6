#include "tools/analysis/analyzers/series.h"

#include <sys/param.h>

#define SLICES 64
/* Growth goes on if it has this many rises, after the first tenth in which a program warms up. */
#define FEWEST_RISES 3

struct slice {
	size_t index;
	struct amount change;
};

static unsigned int shift_for(uint64_t ns, unsigned int shift)
{
	while (ns >> shift >= SLICES)
		shift++;
	return shift;
}

static void spread(const struct series *series, unsigned int shift, struct amount *changes)
{
	for (size_t i = 0; i < series->count; i++)
		amount_add(&changes[series->slices[i].index >> (shift - series->shift)],
			   series->slices[i].change);
}

static void append(struct series *series, struct slice slice)
{
	series->slices = xgrow(series->slices, &series->capacity, series->count + 1, sizeof(slice));
	series->slices[series->count++] = slice;
}

static void gather(struct series *series, unsigned int shift, const struct series *other)
{
	struct amount changes[SLICES] = { 0 };

	spread(series, shift, changes);
	if (other)
		spread(other, shift, changes);
	series->shift = shift;
	series->count = 0;
	for (size_t i = 0; i < SLICES; i++) {
		if (changes[i].bytes || changes[i].blocks)
			append(series, (struct slice){ i, changes[i] });
	}
}

void series_add(struct series *series, uint64_t ns, struct amount change)
{
	struct slice *last;

	/* The second happens only if time runs backwards. */
	if (ns >> series->shift >= SLICES || series->count > SLICES)
		gather(series, shift_for(ns, series->shift), NULL);
	last = series->count ? &series->slices[series->count - 1] : NULL;
	if (last && last->index == ns >> series->shift)
		amount_add(&last->change, change);
	else
		append(series, (struct slice){ ns >> series->shift, change });
}

void series_merge(struct series *series, const struct series *other)
{
	gather(series, MAX(series->shift, other->shift), other);
}

/*
 * A rise is a slice after which the amount never again falls as low as it has been. What comes and
 * goes makes none. The pause at the end may be twice the longest, as for an array that doubles.
 */
static bool keeps_rising(const struct amount *changes, size_t count, size_t last_busy)
{
	size_t rises = 0, first = 0, last = 0, longest_pause = 0;
	uint64_t level = 0;
	int64_t floor = 0;

	for (size_t i = count; i-- > count / 10;) {
		level -= changes[i].bytes;
		if ((int64_t)level >= floor)
			continue;
		floor = (int64_t)level;
		if (rises++)
			longest_pause = MAX(longest_pause, first - i);
		else
			last = i;
		first = i;
	}
	return rises >= FEWEST_RISES &&
	       last_busy <=
		       last + MAX(2 * longest_pause, last - first >= count / 4 ? count / 4 : 0);
}

/* A change is noise unless it exceeds the moves against it in an average quarter of the time. */
static enum trend trend_of(const struct course *course, const struct amount *changes, size_t count,
			   size_t last_busy)
{
	double ups = 0, downs = 0, late_downs = 0, largest_late_down = 0;

	for (size_t i = 0; i < count; i++) {
		double bytes = (double)(int64_t)changes[i].bytes;

		ups += MAX(bytes, 0);
		downs -= MIN(bytes, 0);
		if (i < count / 2)
			continue;
		late_downs -= MIN(bytes, 0);
		largest_late_down = MAX(largest_late_down, -bytes);
	}
	if ((double)course->late.bytes > MAX(late_downs / 2, 2 * largest_late_down) &&
	    keeps_rising(changes, count, last_busy))
		return TREND_GROWING;
	if ((double)course->whole.bytes > downs / 4)
		return TREND_STEP;
	return (double)course->whole.bytes < -ups / 4 ? TREND_FELL : TREND_STEADY;
}

static struct change sum_of(const struct amount *changes, size_t first)
{
	struct amount sum = { 0 };

	for (size_t i = first; i < SLICES; i++)
		amount_add(&sum, changes[i]);
	return (struct change){ (int64_t)sum.bytes, (int64_t)sum.blocks };
}

struct course series_course(const struct series *series, struct extent extent)
{
	unsigned int shift = shift_for(extent.ns, series->shift);
	size_t count = (extent.ns >> shift) + 1;
	struct amount changes[SLICES] = { 0 };
	struct course course;

	spread(series, shift, changes);
	course.whole = sum_of(changes, 0);
	course.late = sum_of(changes, count / 2);
	course.trend = trend_of(&course, changes, count, extent.busy_ns >> shift);
	return course;
}

void series_free(struct series *series)
{
	free(series->slices);
	*series = (struct series){ 0 };
}
