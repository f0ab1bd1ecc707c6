#include "liblttctf/emit/emit.h"

#include <sched.h>

#include "liblttctf/buffer/record.h"
#include "liblttctf/emit/clock-fence.h"
#include "liblttctf/emit/open-requests.h"
#include "liblttctf/emit/quick.h"
#include "liblttctf/emit/span-id.h"
#include "liblttctf/emit/timed-triggers.h"
#include "liblttctf/process/nesting.h"
#include "liblttctf/process/primary-runtime.h"
#include "liblttctf/process/process.h"
#include "liblttctf/process/shim-hooks.h"
#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/doorbell.h"

#define unlikely(condition) __builtin_expect(!!(condition), 0)

struct emission {
	const struct lttctf_site *site;
	const uint64_t *slots;
	struct lttctf_write write;
	uint64_t state;
	const struct lttctf_timestamp *timestamp;
};

static uint64_t time_of(const struct lttctf_timestamp *timestamp, enum lttctf_clock clock)
{
	uint64_t earlier = timestamp ? timestamp->by_clock[clock == LTTCTF_CLOCK_CYCLES] : 0;

	return earlier ? earlier : lttctf_clock_read(clock);
}

/* Not inlined, so that the unwinder and the opening of a ring need no stack for the event too. */
static __attribute__((noinline)) void write_to_ring(const struct emission *emission,
						    struct lttctf_thread_ring *ring,
						    const uint32_t *stack)
{
	struct lttctf_event_record *record;
	struct lttctf_event event;
	uint64_t time;
	size_t size;

	lttctf_event_measure(&event, emission->site, emission->slots);
	size = event.size + (stack ? sizeof(uint64_t) : 0);
	/* Read the clock first, so that a wait for room does not change the event's time. */
	time = time_of(emission->timestamp, ring->writer.clock);
	if (ring->writer.records_cpu)
		lttctf_ring_set_cpu(&ring->writer, sched_getcpu());
	record = lttctf_ring_reserve(&ring->writer, size);
	if (!record)
		return;
	lttctf_event_write(&event, record, time, stack);
	lttctf_ring_commit(&ring->writer, record, size);
}

/* Returns false if the session does not track this process. */
static bool write_to_session(const struct emission *emission, unsigned int session)
{
	struct lttctf_thread *thread = emission->write.thread;
	unsigned int level = emission->write.level;
	struct lttctf_thread_ring *ring = &thread->rings[session][level];
	uint64_t state = emission->state;
	bool with_stack = &lttctf_shim_hooks && (state & LTTCTF_STATE_STACKS(session));
	uint32_t stack;

	if (ring->generation != LTTCTF_STATE_GENERATION(state) &&
	    !lttctf_thread_open_ring(thread, session, level))
		return true;
	if (ring->is_untracked)
		return false;
	stack = with_stack ? lttctf_shim_hooks.capture_stack(thread, level, ring->stack_depth) : 0;
	write_to_ring(emission, ring, with_stack ? &stack : NULL);
	state &= ~(uint64_t)LTTCTF_STATE_STACKS(session);
	if (level == 0 && state == (ring->generation | 1U << session)) {
		/* Keep this order, in case a signal handler jumps out in between. */
		thread->fast_state = 0;
		atomic_signal_fence(memory_order_seq_cst);
		thread->fast_ring = ring;
		atomic_signal_fence(memory_order_seq_cst);
		thread->fast_state = state;
	}
	return true;
}

static __attribute__((noinline)) uint32_t emit_to_sessions(struct lttctf_site *site,
							   const uint64_t *slots, uint64_t state,
							   const struct lttctf_timestamp *timestamp)
{
	uint32_t sessions = state & LTTCTF_STATE_SESSIONS;
	struct emission emission;

	if (!sessions)
		return 0;
	if ((state & LTTCTF_STATE_UNREGISTERED) ||
	    !lttctf_write_begin(&emission.write, (uintptr_t)__builtin_dwarf_cfa())) {
		lttctf_process_count_lost(sessions);
		return sessions;
	}
	emission.state = state;
	emission.timestamp = timestamp;
	emission.site = site;
	emission.slots = slots;
	for (uint32_t rest = sessions; rest; rest &= rest - 1) {
		if (!write_to_session(&emission, __builtin_ctz(rest)))
			sessions &= ~(rest & -rest);
	}
	lttctf_level_leave(emission.write.thread, emission.write.level);
	return sessions;
}

void lttctf_fire_triggers(const struct lttctf_site *site, uint32_t sessions)
{
	uint32_t id = lttctf_site_data(site, LTTCTF_SITE_HEAD) >> 32;

	/* An event that could not be registered has no id, but still fires. */
	lttctf_doorbell_request_snapshot(&lttctf_process.control->doorbell,
					 sessions & LTTCTF_STATE_SESSIONS,
					 lttctf_process.identity.pid, id ?: UINT32_MAX);
}

static uint32_t emit_checked(struct lttctf_site *site, const uint64_t *slots,
			     struct lttctf_check_result result,
			     const struct lttctf_timestamp *timestamp)
{
	uint32_t recorded;

	if (!(result.state & LTTCTF_STATE_SESSIONS))
		return 0;
	recorded = timestamp ? emit_to_sessions(site, slots, result.state, timestamp) :
			       lttctf_emit_in_state(site, slots, result.state);
	if (result.triggers)
		lttctf_fire_triggers(site, result.triggers & recorded);
	return recorded;
}

static void emit_request_half(struct lttctf_site *site, const uint64_t *slots, uint64_t state);

static __attribute__((noinline)) void emit_slowly(struct lttctf_site *site, const uint64_t *slots,
						  uint64_t state,
						  const struct lttctf_timestamp *timestamp)
{
	const struct lttctf_primary_runtime *primary = lttctf_other_primary();
	const uint64_t stacks = LTTCTF_STATE_RULE_BITS & ~LTTCTF_STATE_SESSIONS;

	if (unlikely(primary))
		primary->emit(site, slots);
	else if ((state & LTTCTF_STATE_CONDITIONAL) &&
		 lttctf_role_is_request(lttctf_site_descriptor(site)->role))
		emit_request_half(site, slots, state);
	else if (state & LTTCTF_STATE_CONDITIONAL)
		emit_checked(site, slots, lttctf_check_conditions(site, slots, state, NULL),
			     timestamp);
	else if (timestamp || !&lttctf_shim_hooks || !(state & stacks) ||
		 !lttctf_emit_quickly(site, slots, state & ~stacks, true))
		emit_to_sessions(site, slots, state, timestamp);
}

/*
 * This is a function of its own so that it needs no stack frame. A site's conditions can be read
 * only by the copy of the runtime that made them.
 */
static __attribute__((noinline)) void emit_unless_rejected(struct lttctf_site *site,
							   const uint64_t *slots, uint64_t state)
{
	if (!(state & LTTCTF_STATE_CONDITIONAL) || lttctf_other_primary() ||
	    !lttctf_table_rejects(site, slots))
		emit_slowly(site, slots, state, NULL);
}

void lttctf_emit(struct lttctf_site *site, const uint64_t *slots)
{
	uint64_t state = lttctf_site_state(site);

	if (unlikely(!lttctf_emit_quickly(site, slots, state, false)))
		emit_unless_rejected(site, slots, state);
}

void lttctf_emit_ordered(struct lttctf_site *site, const uint64_t *slots)
{
	clock_fence();
	lttctf_emit(site, slots);
}

uint32_t lttctf_emit_in_state(struct lttctf_site *site, const uint64_t *slots, uint64_t state)
{
	if (unlikely(!lttctf_emit_quickly(site, slots, state, false)))
		return emit_to_sessions(site, slots, state, NULL);
	return state & LTTCTF_STATE_SESSIONS;
}

void lttctf_emit_to(struct lttctf_site *site, const uint64_t *slots, uint32_t sessions,
		    const struct lttctf_timestamp *timestamp)
{
	/* The fast path would refuse the flags. */
	uint64_t state = lttctf_site_state(site) &
			 ~(uint64_t)((LTTCTF_STATE_SESSIONS & ~sessions) |
				     LTTCTF_STATE_SOME_SAMPLE | LTTCTF_STATE_ALL_SAMPLE);

	if ((state & LTTCTF_STATE_SESSIONS) &&
	    (timestamp || !lttctf_emit_quickly(site, slots, state, false)))
		emit_slowly(site, slots, state, timestamp);
}

static inline void emit_begin(struct lttctf_site *site, const uint64_t *slots, uint64_t state,
			      struct lttctf_span_start *span_start)
{
	struct lttctf_check_result result;

	span_start->considered = state & LTTCTF_STATE_SESSIONS;
	if (!unlikely(state & LTTCTF_STATE_CONDITIONAL)) {
		span_start->recorded = lttctf_emit_in_state(site, slots, state);
		return;
	}
	result = lttctf_check_conditions(site, slots, state, span_start);
	/* A request that lacked some of its stages would seem to have waited. */
	if (lttctf_site_descriptor(site)->role == LTTCTF_ROLE_STAGE_BEGIN)
		result.state |= state & lttctf_open_requests_sessions(slots[0]);
	span_start->recorded = emit_checked(site, slots, result, NULL);
	if (span_start->armed)
		lttctf_timed_triggers_begin(span_start);
}

static inline uint32_t record_end(struct lttctf_site *site, const uint64_t *slots, uint64_t state,
				  const struct lttctf_span_start *span_start)
{
	/* The fast path would refuse the flag. */
	state &= ~(uint64_t)LTTCTF_STATE_KEEPS_DATA;
	if (!unlikely(state & LTTCTF_STATE_CONDITIONAL))
		return lttctf_emit_in_state(site, slots, state);
	return emit_checked(site, slots,
			    lttctf_check_end_conditions(site, slots, state, span_start), NULL);
}

uint32_t lttctf_emit_end_to(struct lttctf_site *site, const uint64_t *slots, uint32_t sessions,
			    const struct lttctf_span_start *span_start)
{
	const uint64_t others = LTTCTF_STATE_SESSIONS & ~sessions;

	return record_end(site, slots, lttctf_site_state(site) & ~others, span_start);
}

void lttctf_span_has_ended(const struct lttctf_site *end,
			   const struct lttctf_span_start *span_start, uint32_t recorded)
{
	if (span_start->armed)
		lttctf_fire_triggers(end, lttctf_timed_triggers_end(span_start) & recorded);
}

static inline void emit_end(struct lttctf_site *site, const uint64_t *slots, uint64_t state,
			    const struct lttctf_span_start *span_start)
{
	uint32_t recorded = record_end(site, slots, state, span_start);

	if (unlikely(span_start->armed))
		lttctf_span_has_ended(site, span_start, recorded);
}

static __attribute__((noinline)) void emit_request_half(struct lttctf_site *site,
							const uint64_t *slots, uint64_t state)
{
	struct lttctf_span_start span_start = lttctf_open_requests_take(site, slots[0]);

	if (lttctf_site_descriptor(site)->role == LTTCTF_ROLE_REQUEST_END) {
		span_start.considered = LTTCTF_STATE_SESSIONS;
		emit_end(site, slots, state, &span_start);
		return;
	}
	/* The key is in use, so the earlier request will get no end. */
	if (span_start.armed)
		lttctf_timed_triggers_end(&span_start);
	span_start = (struct lttctf_span_start){ 0 };
	emit_begin(site, slots, state, &span_start);
	lttctf_open_requests_add(site, slots[0], &span_start);
}

static __attribute__((noinline)) void emit_begin_with_id(struct lttctf_site *site,
							 const uint64_t *slots, uint64_t state,
							 struct lttctf_span_start *span_start)
{
	span_start->id = lttctf_span_id_make();
	LTTCTF_APPEND_SPAN_ID(copy, site, slots, span_start->id);
	emit_begin(site, copy, state, span_start);
}

static __attribute__((noinline)) void emit_end_with_id(struct lttctf_site *site,
						       const uint64_t *slots, uint64_t state,
						       const struct lttctf_span_start *span_start)
{
	LTTCTF_APPEND_SPAN_ID(copy, site, slots, span_start->id);
	emit_end(site, copy, state, span_start);
}

void lttctf_emit_begin(struct lttctf_site *site, const uint64_t *slots,
		       struct lttctf_span_start *span_start)
{
	if (lttctf_descriptor_gets_span_id(lttctf_site_descriptor(site)))
		emit_begin_with_id(site, slots, lttctf_site_state(site), span_start);
	else
		emit_begin(site, slots, lttctf_site_state(site), span_start);
}

void lttctf_emit_end(struct lttctf_site *site, const uint64_t *slots,
		     const struct lttctf_span_start *span_start)
{
	if (lttctf_descriptor_gets_span_id(lttctf_site_descriptor(site)))
		emit_end_with_id(site, slots, lttctf_site_state(site), span_start);
	else
		emit_end(site, slots, lttctf_site_state(site), span_start);
}
