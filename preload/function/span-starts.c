#include "preload/function/span-starts.h"

#include "liblttctf/shared/sys.h"

#define BUCKET_BITS 14
#define BUCKET_SIZE 8

/* A key of 0 is free. Only the thread that runs a call touches its entry. */
static struct bucket {
	_Atomic uint64_t keys[BUCKET_SIZE];
	struct lttctf_span_start starts[BUCKET_SIZE];
} * buckets;

bool span_starts_init(void)
{
	buckets = lttctf_map_private(sizeof(*buckets) << BUCKET_BITS);
	return buckets != NULL;
}

static uint64_t key_of(const void *function, uintptr_t place)
{
	const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);

	return ((uintptr_t)function * odd ^ place) * odd;
}

static int find(const struct bucket *bucket, uint64_t key)
{
	for (int i = 0; i < BUCKET_SIZE; i++) {
		if (atomic_load_explicit(&bucket->keys[i], memory_order_relaxed) == key)
			return i;
	}
	return -1;
}

bool span_starts_put(const void *function, uintptr_t place, const struct lttctf_span_start *start)
{
	uint64_t key = key_of(function, place);
	struct bucket *bucket = &buckets[key >> (64 - BUCKET_BITS)];
	int at = find(bucket, key);

	while (at < 0) {
		at = find(bucket, 0);
		if (at < 0)
			return false;
		/* Pairs with the release in span_starts_take(). */
		if (!atomic_compare_exchange_strong(&bucket->keys[at], &(uint64_t){ 0 }, key))
			at = -1;
	}
	bucket->starts[at] = *start;
	return true;
}

void span_starts_take(const void *function, uintptr_t place, struct lttctf_span_start *start)
{
	uint64_t key = key_of(function, place);
	struct bucket *bucket = &buckets[key >> (64 - BUCKET_BITS)];
	int at = find(bucket, key);

	if (at < 0)
		return;
	*start = bucket->starts[at];
	/* Pairs with the exchange in span_starts_put(). */
	atomic_store_explicit(&bucket->keys[at], 0, memory_order_release);
}
