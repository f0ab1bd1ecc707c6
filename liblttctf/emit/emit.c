#include "liblttctf/emit/emit.h"

#include <sched.h>

#include "liblttctf/buffer/record.h"
#include "liblttctf/process/nesting.h"
#include "liblttctf/process/primary-runtime.h"
#include "liblttctf/process/process.h"
#include "liblttctf/process/shim-hooks.h"
#include "liblttctf/shared/doorbell.h"

#define unlikely(condition) __builtin_expect(!!(condition), 0)

struct emission {
	struct lttctf_event event;
	struct lttctf_write write;
	uint64_t state;
	const struct lttctf_moment *moment;
};

static uint64_t time_of(const struct lttctf_moment *moment, enum lttctf_clock clock)
{
	uint64_t earlier = moment ? moment->by_clock[clock == LTTCTF_CLOCK_CYCLES] : 0;

	return earlier ? earlier : lttctf_clock_read(clock);
}

static void write_to_lane(const struct emission *emission, struct lttctf_lane *lane,
			  bool with_stack)
{
	const struct lttctf_write *write = &emission->write;
	uint32_t stack = with_stack ? lttctf_shim.capture_stack(write->thread, write->level,
								lane->stack_depth) :
				      0;
	size_t size = emission->event.size + (with_stack ? sizeof(uint64_t) : 0);
	/* Stamped first, so that a wait for room does not move the event. */
	uint64_t time = time_of(emission->moment, lane->writer.clock);
	struct lttctf_event_record *record;

	if (lane->writer.records_cpu)
		lttctf_ring_note_cpu(&lane->writer, sched_getcpu());
	record = lttctf_ring_reserve(&lane->writer, size);
	if (!record)
		return;
	lttctf_event_write(&emission->event, record, time, with_stack ? &stack : NULL);
	lttctf_ring_commit(&lane->writer, record, size);
}

/* Returns false if the session does not track this process. */
static bool write_to_session(const struct emission *emission, unsigned int session)
{
	struct lttctf_thread *thread = emission->write.thread;
	unsigned int level = emission->write.level;
	struct lttctf_lane *lane = &thread->lanes[session][level];
	uint64_t state = emission->state;

	if (lane->generation != LTTCTF_STATE_GENERATION(state) &&
	    !lttctf_thread_open_lane(thread, session, level))
		return true;
	if (lane->is_untracked)
		return false;
	write_to_lane(emission, lane, &lttctf_shim && (state & LTTCTF_STATE_STACKS(session)));
	state &= ~(uint64_t)LTTCTF_STATE_STACKS(session);
	if (level == 0 && state == (lane->generation | 1U << session)) {
		/* In this order, in case a signal handler jumps out in between. */
		thread->fast_state = 0;
		atomic_signal_fence(memory_order_seq_cst);
		thread->fast_lane = lane;
		atomic_signal_fence(memory_order_seq_cst);
		thread->fast_state = state;
	}
	return true;
}

static __attribute__((noinline)) uint32_t emit_generally(struct lttctf_site *site,
							 const uint64_t *slots, uint64_t state,
							 const struct lttctf_moment *moment)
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
	emission.moment = moment;
	lttctf_event_measure(&emission.event, site, slots);
	for (uint32_t rest = sessions; rest; rest &= rest - 1) {
		if (!write_to_session(&emission, __builtin_ctz(rest)))
			sessions &= ~(rest & -rest);
	}
	lttctf_level_leave(emission.write.thread, emission.write.level);
	return sessions;
}

/*
 * For one session, the cycle counter, no strings, no nesting, and room in the sub-buffer. `state`
 * is without its bit for a stack.
 */
static inline __attribute__((always_inline)) bool
emit_quickly(const struct lttctf_site *site, const uint64_t *slots, uint64_t state, bool with_stack)
{
	struct lttctf_thread *thread = lttctf_this_thread;
	struct lttctf_event_record *record;
	struct lttctf_ring_writer *writer;
	uint32_t stack = 0;
	uint64_t head;
	uint32_t size;

	if (unlikely(!thread || thread->writing[0]))
		return false;
	lttctf_level_enter(thread, 0, (uintptr_t)__builtin_dwarf_cfa());
	if (unlikely(state != thread->fast_state || !lttctf_thread_is_current(thread)))
		goto give_up;
	writer = &thread->fast_lane->writer;
	if (with_stack)
		stack = lttctf_shim.capture_stack(thread, 0, thread->fast_lane->stack_depth);
	head = lttctf_site_datum(site, LTTCTF_SITE_HEAD);
	size = (uint32_t)head + (with_stack ? sizeof(uint64_t) : 0);
	record = (void *)writer->cursor;
	if (unlikely(!lttctf_ring_fits(writer, (char *)record, size)))
		goto give_up;
	lttctf_record_fill(record, head, slots, lttctf_cycles());
	if (with_stack)
		lttctf_record_add_stack(record, head, stack);
	lttctf_ring_commit(writer, record, size);
	lttctf_level_leave(thread, 0);
	return true;

give_up:
	lttctf_level_leave(thread, 0);
	return false;
}

void lttctf_fire_triggers(uint32_t sessions)
{
	struct lttctf_doorbell *doorbell = &lttctf_process.control->doorbell;

	lttctf_doorbell_request_snapshot(doorbell, doorbell->trigger_hits,
					 sessions & LTTCTF_STATE_SESSIONS);
}

static uint32_t carry_out(struct lttctf_site *site, const uint64_t *slots,
			  struct lttctf_verdict verdict, const struct lttctf_moment *moment)
{
	uint32_t taken;

	if (!(verdict.state & LTTCTF_STATE_SESSIONS))
		return 0;
	taken = moment ? emit_generally(site, slots, verdict.state, moment) :
			 lttctf_emit_in_state(site, slots, verdict.state);
	if (verdict.triggers)
		lttctf_fire_triggers(verdict.triggers & taken);
	return taken;
}

static __attribute__((noinline)) void emit_slowly(struct lttctf_site *site, const uint64_t *slots,
						  uint64_t state,
						  const struct lttctf_moment *moment)
{
	const struct lttctf_host *host = lttctf_other_host();
	const uint64_t stacks = LTTCTF_STATE_GRANTS & ~LTTCTF_STATE_SESSIONS;

	if (unlikely(host))
		host->emit(site, slots);
	else if (state & LTTCTF_STATE_CONDITIONAL)
		carry_out(site, slots, lttctf_judge(site, slots, state, NULL), moment);
	else if (moment || !&lttctf_shim || !(state & stacks) ||
		 !emit_quickly(site, slots, state & ~stacks, true))
		emit_generally(site, slots, state, moment);
}

/*
 * Apart from the rest, so that it needs no stack frame. A plan can be read only by the copy of the
 * runtime that made it.
 */
static __attribute__((noinline)) void emit_unless_rejected(struct lttctf_site *site,
							   const uint64_t *slots, uint64_t state)
{
	if (!(state & LTTCTF_STATE_CONDITIONAL) || lttctf_other_host() ||
	    !lttctf_is_plainly_rejected(site, slots))
		emit_slowly(site, slots, state, NULL);
}

void lttctf_emit(struct lttctf_site *site, const uint64_t *slots)
{
	uint64_t state = lttctf_site_state(site);

	if (unlikely(!emit_quickly(site, slots, state, false)))
		emit_unless_rejected(site, slots, state);
}

uint32_t lttctf_emit_in_state(struct lttctf_site *site, const uint64_t *slots, uint64_t state)
{
	if (unlikely(!emit_quickly(site, slots, state, false)))
		return emit_generally(site, slots, state, NULL);
	return state & LTTCTF_STATE_SESSIONS;
}

void lttctf_emit_at(struct lttctf_site *site, const uint64_t *slots,
		    const struct lttctf_moment *moment)
{
	emit_slowly(site, slots, lttctf_site_state(site), moment);
}

void lttctf_emit_opening(struct lttctf_site *site, const uint64_t *slots,
			 struct lttctf_opening *opening)
{
	uint64_t state = lttctf_site_state(site);

	opening->offered = state & LTTCTF_STATE_SESSIONS;
	if (unlikely(state & LTTCTF_STATE_CONDITIONAL))
		opening->taken =
			carry_out(site, slots, lttctf_judge(site, slots, state, opening), NULL);
	else
		opening->taken = lttctf_emit_in_state(site, slots, state);
}

void lttctf_emit_closing(struct lttctf_site *site, const uint64_t *slots,
			 const struct lttctf_opening *opening)
{
	uint64_t state = lttctf_site_state(site);
	uint32_t taken;

	if (unlikely(state & LTTCTF_STATE_CONDITIONAL))
		taken = carry_out(site, slots, lttctf_judge_end(site, slots, state, opening), NULL);
	else
		taken = lttctf_emit_in_state(site, slots, state);
	if (unlikely(opening->armed))
		lttctf_fire_triggers(lttctf_judge_duration(opening) & taken);
}
