#include "tools/analysis/reports/histogram.h"

#include <sys/param.h>

#include "tools/text/json.h"

#define KEPT_BITS 8
#define POWERS 64
#define MAX_BARS 16

static unsigned int power_of(uint64_t value)
{
	return 63 - __builtin_clzll(value | 1);
}

static uint64_t width_at(uint64_t value)
{
	return power_of(value) < KEPT_BITS ? 1 : UINT64_C(1) << (power_of(value) + 1 - KEPT_BITS);
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
	++*(uint64_t *)map_get(&histogram->buckets, value & ~(width_at(value) - 1));
	histogram->min = histogram->count && histogram->min < value ? histogram->min : value;
	histogram->max = histogram->max > value ? histogram->max : value;
	histogram->total += value;
	histogram->count++;
}

static uint64_t middle_of(uint64_t start)
{
	return start + width_at(start) / 2;
}

void histogram_merge(struct histogram *to, const struct histogram *more)
{
	uint64_t *bucket;

	if (!more->count)
		return;
	MAP_FOR_EACH(bucket, &more->buckets)
		*(uint64_t *)map_get(&to->buckets, map_key(bucket)) += *bucket;
	to->min = to->count ? MIN(to->min, more->min) : more->min;
	to->max = MAX(to->max, more->max);
	to->total += more->total;
	to->count += more->count;
}

struct histogram histogram_since(const struct histogram *now, const struct histogram *earlier)
{
	struct histogram since = { .count = now->count - earlier->count,
				   .total = now->total - earlier->total,
				   .min = now->max };
	uint64_t *bucket;

	MAP_FOR_EACH(bucket, &now->buckets) {
		const uint64_t *old = map_find(&earlier->buckets, map_key(bucket));
		uint64_t value = MIN(MAX(middle_of(map_key(bucket)), now->min), now->max);

		if (old && *old == *bucket)
			continue;
		*(uint64_t *)map_get(&since.buckets, map_key(bucket)) = *bucket - (old ? *old : 0);
		since.min = MIN(since.min, value);
		since.max = MAX(since.max, value);
	}
	return since;
}

uint64_t histogram_count_up_to(const struct histogram *histogram, uint64_t bound)
{
	uint64_t count = 0;
	uint64_t *bucket;

	MAP_FOR_EACH(bucket, &histogram->buckets)
		count += middle_of(map_key(bucket)) <= bound ? *bucket : 0;
	return count;
}

static int compare_numbers(const void *one, const void *other)
{
	return ctf_compare(*(const uint64_t *)one, *(const uint64_t *)other);
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent)
{
	uint64_t *starts = xcalloc(histogram->buckets.count + 1, sizeof(*starts));
	uint64_t rank = (histogram->count * percent + 99) / 100;
	uint64_t value = 0;
	size_t count = 0;
	uint64_t *bucket;

	MAP_FOR_EACH(bucket, &histogram->buckets)
		starts[count++] = map_key(bucket);
	qsort(starts, count, sizeof(*starts), compare_numbers);
	for (uint64_t i = 0, seen = 0; i < count && seen < rank; i++) {
		seen += *(uint64_t *)map_find(&histogram->buckets, starts[i]);
		value = middle_of(starts[i]);
	}
	free(starts);
	if (rank == histogram->count || value > histogram->max)
		return histogram->max;
	return value < histogram->min ? histogram->min : value;
}

/* Each count covers `step` powers of two, from that of the least value. */
static size_t count_by_powers(const struct histogram *histogram, unsigned int step,
			      uint64_t counts[POWERS])
{
	unsigned int first = power_of(histogram->min);
	uint64_t *bucket;

	memset(counts, 0, POWERS * sizeof(*counts));
	MAP_FOR_EACH(bucket, &histogram->buckets)
		counts[(power_of(map_key(bucket)) - first) / step] += *bucket;
	return (power_of(histogram->max) - first) / step + 1;
}

void histogram_add_bars(struct buffer *out, const struct histogram *histogram)
{
	static const char *const bars[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	unsigned int powers = power_of(histogram->max) - power_of(histogram->min);
	uint64_t counts[POWERS];
	size_t count = count_by_powers(histogram, powers / MAX_BARS + 1, counts);
	uint64_t highest = 1;

	for (size_t i = 0; i < count; i++)
		highest = counts[i] > highest ? counts[i] : highest;
	for (size_t i = 0; i < count; i++)
		buffer_add_text(
			out, counts[i] ? bars[counts[i] * (ARRAY_SIZE(bars) - 1) / highest] : " ");
}

void histogram_add_json(struct buffer *out, const struct histogram *histogram)
{
	uint64_t counts[POWERS];
	size_t count = count_by_powers(histogram, 1, counts);

	json_open_array(out, NULL);
	for (size_t i = 0; i < count; i++) {
		unsigned int power = power_of(histogram->min) + i;

		json_open_object(out, NULL);
		json_add_number(out, "from_ns", power ? UINT64_C(1) << power : 0);
		json_add_number(out, "count", counts[i]);
		json_close_object(out);
	}
	json_close_array(out);
}
