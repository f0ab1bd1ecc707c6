#include "liblttctf/emit/open-requests.h"

#include <string.h>

#include "liblttctf/emit/timed-triggers.h"
#include "liblttctf/process/process.h"
#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/sys.h"

#define BUCKET_BITS 12
#define BUCKET_SIZE 16

/* A tag has a hash of the key in its high half, then a hash of the name, then the sessions. */
#define FREE 0
#define CLAIMED 1
#define KEY_BITS (~(uint64_t)UINT32_MAX)
#define IDENTITY_BITS (~(uint64_t)LTTCTF_STATE_SESSIONS)

/* Nobody waits for an entry that is claimed, so a signal handler or a fork may come at any time. */
struct bucket {
	_Atomic uint64_t tags[BUCKET_SIZE];
	struct lttctf_span_start starts[BUCKET_SIZE];
};

static struct bucket *_Atomic buckets;

static struct bucket *map_buckets(void)
{
	const size_t size = sizeof(struct bucket) << BUCKET_BITS;
	struct bucket *mapped = lttctf_map_private(size);
	struct bucket *earlier = NULL;

	if (atomic_compare_exchange_strong(&buckets, &earlier, mapped))
		return mapped;
	lttctf_unmap(mapped, size, false);
	return earlier;
}

static uint64_t hash_of_key(uint64_t key)
{
	key = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	return (key ^ key >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
}

static struct bucket *bucket_of(struct bucket *all, uint64_t key)
{
	return all ? &all[hash_of_key(key) >> (64 - BUCKET_BITS)] : NULL;
}

static uint64_t tag_of_key(uint64_t key)
{
	return (hash_of_key(key) << BUCKET_BITS & KEY_BITS) | UINT64_C(1) << 32;
}

static uint64_t tag_of(const struct lttctf_site *half, uint64_t key)
{
	const struct lttctf_descriptor *descriptor = lttctf_site_descriptor(half);
	const char *name = lttctf_descriptor_name(descriptor);
	size_t length = strlen(name) - strlen(lttctf_role_suffix(descriptor->role));
	uint64_t hash = 0;

	for (size_t i = 0; i < length; i++)
		hash = hash * 257 + (unsigned char)name[i];
	return (tag_of_key(key) | hash_of_key(hash) >> 32) & IDENTITY_BITS;
}

static uint64_t tag_at(const struct bucket *bucket, size_t index)
{
	return atomic_load_explicit(&bucket->tags[index], memory_order_relaxed);
}

static bool claim(struct bucket *bucket, size_t index, uint64_t tag)
{
	/* Pairs with the release in set_tag(). */
	return tag != CLAIMED &&
	       atomic_compare_exchange_strong_explicit(&bucket->tags[index], &tag, CLAIMED,
						       memory_order_acquire, memory_order_relaxed);
}

static void set_tag(struct bucket *bucket, size_t index, uint64_t tag)
{
	/* Pairs with the acquire in claim(). */
	atomic_store_explicit(&bucket->tags[index], tag, memory_order_release);
}

static void forget(const struct lttctf_span_start *span_start, uint64_t tag)
{
	if (tag & LTTCTF_STATE_SESSIONS)
		lttctf_process_count_lost(tag & LTTCTF_STATE_SESSIONS);
	if (span_start->armed)
		lttctf_timed_triggers_end(span_start);
}

void lttctf_open_requests_add(const struct lttctf_site *begin, uint64_t key,
			      const struct lttctf_span_start *span_start)
{
	uint32_t chosen = span_start->recorded & ~lttctf_conditions_of(begin)->unconditional;
	struct bucket *bucket;
	uint64_t tag;

	if (!chosen && !span_start->time_ns)
		return;
	tag = tag_of(begin, key) | chosen;
	bucket = bucket_of(buckets ?: map_buckets(), key);
	/* The second round takes any entry, or requests that never end would fill the table. */
	for (size_t i = 0; bucket && i < 2 * BUCKET_SIZE; i++) {
		size_t index = (i + (tag >> 33)) % BUCKET_SIZE;
		uint64_t old = tag_at(bucket, index);

		if ((old != FREE && i < BUCKET_SIZE) || !claim(bucket, index, old))
			continue;
		if (old != FREE)
			forget(&bucket->starts[index], old);
		bucket->starts[index] = *span_start;
		set_tag(bucket, index, tag);
		return;
	}
	forget(span_start, tag);
}

struct lttctf_span_start lttctf_open_requests_take(const struct lttctf_site *half, uint64_t key)
{
	struct bucket *bucket = bucket_of(buckets, key);
	struct lttctf_span_start span_start = { 0 };

	for (size_t i = 0; bucket && i < BUCKET_SIZE; i++) {
		uint64_t tag = tag_at(bucket, i);

		if ((tag & KEY_BITS) == tag_of_key(key) &&
		    (tag & IDENTITY_BITS) == tag_of(half, key) && claim(bucket, i, tag)) {
			span_start = bucket->starts[i];
			set_tag(bucket, i, FREE);
			break;
		}
	}
	return span_start;
}

uint32_t lttctf_open_requests_sessions(uint64_t key)
{
	const struct bucket *bucket = bucket_of(buckets, key);
	uint32_t sessions = 0;

	for (size_t i = 0; bucket && i < BUCKET_SIZE; i++) {
		uint64_t tag = tag_at(bucket, i);

		if ((tag & KEY_BITS) == tag_of_key(key))
			sessions |= tag & LTTCTF_STATE_SESSIONS;
	}
	return sessions;
}
