/*
 * The events of heap blocks, for libc's functions and for an allocator's own. A session with
 * --sample-bytes gets only some of the allocations, each with a weight, and only their frees.
 */
#ifndef LTTCTF_PRELOAD_EVENT_HEAP_H
#define LTTCTF_PRELOAD_EVENT_HEAP_H

#include "liblttctf/shared/site-state.h"
#include "preload/event/byte-sampler.h"
#include "preload/event/early-stamp.h"
#include "preload/event/event.h"
#include "preload/event/sampled-blocks.h"

/* clang-format off */
#define MALLOC_FIELDS(size, block) INT("size", size_t, size) POINTER("ptr", block)
#define REALLOC_FIELDS POINTER("ptr", resize->block) INT("size", size_t, size) POINTER("ret", result)
/* clang-format on */

DEFINE_SITE(heap_malloc_site, "libc:malloc", MEMORY, POINT, MALLOC_FIELDS(0, 0))
DEFINE_SITE(heap_free_site, "libc:free", MEMORY, POINT, POINTER("ptr", 0))
DEFINE_SITE(heap_realloc_site, "libc:realloc", MEMORY, POINT, REALLOC_FIELDS)
DEFINE_SITE(heap_release_site, "libc:realloc_release", MEMORY, POINT, POINTER("ptr", 0))

struct heap_sampler {
	uint64_t stamp; /* a change of the rules starts it afresh, and so does a fork */
	struct byte_sampler bytes;
};

extern LTTCTF_THREAD_LOCAL struct heap_sampler heap_sampler __attribute__((visibility("hidden")));

static inline uint64_t heap_stamp(uint64_t state)
{
	return LTTCTF_STATE_GENERATION(state) +
	       atomic_load_explicit(&lttctf_fork_page.epoch, memory_order_relaxed);
}

/* For a result of lttctf_site_peek(): the site is up to date, and all its sessions sample. */
static inline bool heap_only_samples(uint64_t peeked)
{
	return peeked / LTTCTF_STATE_ALL_SAMPLE == 1;
}

/* These three are all that a call costs if it is not recorded. */
static inline bool heap_may_record_block(const struct lttctf_site *site, size_t size)
{
	uint64_t peeked = lttctf_site_peek(site);

	return __builtin_expect(peeked != 0, 0) &&
	       !(heap_only_samples(peeked) &&
		 heap_sampler.stamp ==
			 heap_stamp(__atomic_load_n(&site->state, __ATOMIC_RELAXED)) &&
		 byte_sampler_skips(&heap_sampler.bytes, size));
}

static inline bool heap_may_record_release(const struct lttctf_site *site, const void *block)
{
	uint64_t peeked = lttctf_site_peek(site);

	return __builtin_expect(peeked != 0, 0) &&
	       (!heap_only_samples(peeked) || sampled_blocks_may_have(block));
}

static inline bool heap_may_record_resize(const void *block, size_t size)
{
	return heap_may_record_release(heap_release_site(), block) ||
	       heap_may_record_release(heap_realloc_site(), block) ||
	       heap_may_record_block(heap_realloc_site(), size);
}

static inline bool heap_is_sampled(const struct lttctf_site *site)
{
	return lttctf_site_state(site) & LTTCTF_STATE_SOME_SAMPLE;
}

void heap_emit_sampled_block(struct lttctf_site *site, const uint64_t *slots, size_t size,
			     const void *block);
void heap_emit_sampled_free(const void *block);

/* After an allocation. */
#define HEAP_RECORD_BLOCK(site, size, block, ...)                            \
	do {                                                                 \
		if (!IS_ON(site))                                            \
			break;                                               \
		clock_fence();                                               \
		const uint64_t *slots = SLOTS(__VA_ARGS__);                  \
                                                                             \
		if (heap_is_sampled(site()))                                 \
			heap_emit_sampled_block(site(), slots, size, block); \
		else                                                         \
			lttctf_emit(site(), slots);                          \
	} while (0)

/* Before the block is freed, since another thread may then get it at once. */
static inline void heap_record_free(const void *block)
{
	if (!IS_ON(heap_free_site))
		return;
	clock_fence();
	if (heap_is_sampled(heap_free_site()))
		heap_emit_sampled_free(block);
	else
		lttctf_emit(heap_free_site(), SLOTS(POINTER("ptr", block)));
}

struct heap_resize {
	const void *block;
	uint32_t sessions; /* those that have sampled it */
	bool is_raced;
	struct early_stamp before;
};

/* These go around a call that does what realloc() does. */
struct heap_resize heap_resize_begin(const void *block);
void heap_resize_end(const struct heap_resize *resize, size_t size, const void *result);

#endif
