/*
 * A thread has one sampler, with the shortest period of any session. A session with a longer one
 * keeps a share of those samples.
 */
#include "preload/event/heap.h"

#include <string.h>

#include "liblttctf/process/process.h"
#include "liblttctf/shared/sys.h"
#include "preload/event/longer-site.h"

#define WEIGHT_FIELD "\042weight"
_Static_assert(LTTCTF_TYPE_INTEGER + 2 == 042, "the field starts with its type, of 32 bits");

#define MAX_SLOTS 5

LTTCTF_THREAD_LOCAL struct heap_sampler heap_sampler;

/* At each index, the session whose blocks are in the table. The process lock guards changes. */
static _Atomic uint64_t session_ids[LTTCTF_MAX_SESSIONS];

/* 0 unless the session samples. */
static uint32_t period_of(unsigned int session)
{
	struct lttctf_session_settings settings;

	lttctf_rules_get_session(lttctf_process.control, session, &settings);
	return settings.id ? settings.sample_bytes : 0;
}

static uint32_t sampling_sessions(const struct lttctf_site *site)
{
	uint32_t sessions = lttctf_site_state(site) & LTTCTF_STATE_SESSIONS;

	if (!heap_is_sampled(site))
		return 0;
	if (lttctf_site_state(site) & LTTCTF_STATE_ALL_SAMPLE)
		return sessions;
	FOR_EACH_BIT(session, sessions)
		sessions &= ~((uint32_t)!period_of(session) << session);
	return sessions;
}

/* Returns false if this thread holds the process lock already. */
static __attribute__((noinline)) bool restart_sampler(uint64_t state)
{
	struct lttctf_session_settings settings;
	struct lttctf_lock_guard guard;
	uint32_t period = UINT32_MAX;
	uint32_t tracking;

	/* This also sets up a forked child, which gives it its epoch. */
	if (!lttctf_process_lock(&guard))
		return false;
	tracking = lttctf_rules_tracking(lttctf_process.control, lttctf_process_get_id());
	for (unsigned int session = 0; session < LTTCTF_MAX_SESSIONS; session++) {
		lttctf_rules_get_session(lttctf_process.control, session, &settings);
		if (session_ids[session] && session_ids[session] != settings.id)
			sampled_blocks_forget_session(session);
		session_ids[session] = settings.sample_bytes ? settings.id : 0;
		if (session_ids[session] && (tracking & 1U << session) &&
		    settings.sample_bytes < period)
			period = settings.sample_bytes;
	}
	heap_sampler = (struct heap_sampler){
		heap_stamp(state),
		{ .random = lttctf_random() + lttctf_process.identity.pid, .period = period },
	};
	lttctf_unlock(&guard);
	return true;
}

/* Gives each session's weight, and returns the sessions for which that is not 0. */
static uint32_t choose(const struct lttctf_site *site, uint32_t sessions, size_t size,
		       uint32_t weights[LTTCTF_MAX_SESSIONS])
{
	uint64_t state = lttctf_site_state(site);
	struct byte_sampler sampler;
	uint32_t chosen = 0;
	uint64_t bytes;

	if (!sessions || (heap_sampler.stamp != heap_stamp(state) && !restart_sampler(state)))
		return 0;
	/* A copy, so that a signal handler which allocates cannot change it halfway. */
	sampler = heap_sampler.bytes;
	size += !size;
	bytes = byte_sampler_take(&sampler, size);
	FOR_EACH_BIT(session, bytes ? sessions : 0) {
		weights[session] = byte_sampler_weight(&sampler, size, bytes, period_of(session));
		chosen |= (uint32_t)(weights[session] != 0) << session;
	}
	heap_sampler.bytes = sampler;
	return chosen;
}

/* Returns the sessions that can get the block. Without its free it would pass for a leak. */
static uint32_t remember(const void *block, uint32_t sessions)
{
	if (!block || !sessions || sampled_blocks_add(block, sessions))
		return sessions;
	lttctf_process_count_lost(sessions);
	return 0;
}

static void emit_with_weights(const struct lttctf_site *plain, const uint64_t *slots,
			      uint32_t sessions, const uint32_t *weights)
{
	struct lttctf_site *site;
	uint64_t copy[MAX_SLOTS];
	size_t count;

	if (!sessions)
		return;
	site = longer_site_of(plain, WEIGHT_FIELD, sizeof(WEIGHT_FIELD));
	if (!site || !lttctf_site_is_registered(plain)) {
		lttctf_process_count_lost(sessions);
		return;
	}
	count = site_slot_count(plain);
	memcpy(copy, slots, count * sizeof(*slots));
	FOR_EACH_BIT(session, lttctf_site_is_on(site) ? sessions : 0) {
		copy[count] = weights[session];
		lttctf_emit_to(site, copy, 1U << session, NULL);
	}
}

void heap_emit_sampled_block(struct lttctf_site *site, const uint64_t *slots, size_t size,
			     const void *block)
{
	uint32_t sampling = sampling_sessions(site);
	uint32_t weights[LTTCTF_MAX_SESSIONS];

	lttctf_emit_to(site, slots, ~sampling, NULL);
	emit_with_weights(site, slots, remember(block, choose(site, sampling, size, weights)),
			  weights);
}

void heap_emit_sampled_free(const void *block)
{
	lttctf_emit_to(heap_free_site(), SLOTS(POINTER("ptr", block)),
		       sampled_blocks_take(block) | ~sampling_sessions(heap_free_site()), NULL);
}

/*
 * A call that moves a block frees one address and acquires another, and one timestamp cannot be in
 * order for both. So among threads, libc:realloc_release comes first, stamped before the call.
 */
struct heap_resize heap_resize_begin(const void *block)
{
	struct heap_resize resize = { block, sampled_blocks_take(block),
				      .is_raced =
					      !__libc_single_threaded && IS_ON(heap_release_site) };

	if (resize.is_raced)
		resize.before = early_stamp_take(heap_release_site());
	return resize;
}

/* It is a free and a new draw, so a session may have either block without the other. */
void heap_resize_end(const struct heap_resize *resize, size_t size, const void *result)
{
	bool is_on = IS_ON(heap_realloc_site);
	bool has_failed = !result && size;
	uint32_t sampling = is_on ? sampling_sessions(heap_realloc_site()) : 0;
	uint32_t weights[LTTCTF_MAX_SESSIONS] = { 0 };
	uint32_t sessions = remember(result, choose(heap_realloc_site(), sampling, size, weights));

	if (has_failed)
		remember(resize->block, resize->sessions);
	else
		sessions |= resize->sessions;
	if (resize->is_raced && resize->block && result != resize->block && !has_failed)
		early_stamp_emit_to(heap_release_site(), SLOTS(POINTER("ptr", resize->block)),
				    sessions | ~sampling_sessions(heap_release_site()),
				    &resize->before);
	if (!is_on)
		return;
	clock_fence();
	lttctf_emit_to(heap_realloc_site(), SLOTS(REALLOC_FIELDS), ~sampling, NULL);
	emit_with_weights(heap_realloc_site(), SLOTS(REALLOC_FIELDS), sessions & sampling, weights);
}
