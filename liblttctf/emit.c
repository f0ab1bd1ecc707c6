#include "liblttctf/emit.h"

#include "liblttctf/host.h"
#include "liblttctf/nesting.h"
#include "liblttctf/process.h"
#include "liblttctf/record.h"
#include "liblttctf/shim.h"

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
	const struct lttctf_owner *owner = &emission->write.thread->owner;
	uint32_t stack = with_stack ? lttctf_shim.capture_stack(owner, lane->stack_depth) : 0;
	size_t size = emission->event.size + (with_stack ? sizeof(uint64_t) : 0);
	/* Stamped first, so that a wait for room does not move the event. */
	uint64_t time = time_of(emission->moment, lane->writer.clock);
	struct lttctf_event_record *record = lttctf_ring_reserve(&lane->writer, size);

	if (!record)
		return;
	lttctf_event_write(&emission->event, record, time, with_stack ? &stack : NULL);
	lttctf_ring_commit(&lane->writer, record, size);
}

static void write_to_session(const struct emission *emission, unsigned int session)
{
	struct lttctf_thread *thread = emission->write.thread;
	unsigned int level = emission->write.level;
	struct lttctf_lane *lane = &thread->lanes[session][level];
	uint64_t state = emission->state;

	if (lane->generation != LTTCTF_STATE_GENERATION(state) &&
	    !lttctf_thread_open_lane(thread, session, level))
		return;
	write_to_lane(emission, lane, &lttctf_shim && (state & LTTCTF_STATE_STACKS(session)));
	if (level == 0 && state == (lane->generation | 1U << session)) {
		/* In this order, in case a signal handler jumps out in between. */
		thread->fast_state = 0;
		atomic_signal_fence(memory_order_seq_cst);
		thread->fast_writer = &lane->writer;
		atomic_signal_fence(memory_order_seq_cst);
		thread->fast_state = state;
	}
}

static __attribute__((noinline)) uint32_t emit_generally(struct lttctf_site *site,
							 const uint64_t *slots, uint64_t state,
							 const struct lttctf_moment *moment)
{
	const struct lttctf_host *host = lttctf_other_host();
	uint32_t sessions = state & LTTCTF_STATE_SESSIONS;
	struct emission emission;

	if (unlikely(host)) {
		host->emit(site, slots);
		return sessions;
	}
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
	for (uint32_t rest = sessions; rest; rest &= rest - 1)
		write_to_session(&emission, __builtin_ctz(rest));
	lttctf_level_leave(emission.write.thread, emission.write.level);
	return sessions;
}

/* For one session, the cycle counter, no strings, no nesting, and room in the sub-buffer. */
static inline __attribute__((always_inline)) bool
emit_quickly(const struct lttctf_site *site, const uint64_t *slots, uint64_t state)
{
	struct lttctf_thread *thread = lttctf_this_thread;
	struct lttctf_ring_writer *writer;
	uint64_t head;
	char *record;

	if (unlikely(!thread || thread->writing[0]))
		return false;
	lttctf_level_enter(thread, 0, (uintptr_t)__builtin_dwarf_cfa());
	if (unlikely(state != thread->fast_state || !lttctf_thread_is_current(thread)))
		goto give_up;
	writer = thread->fast_writer;
	head = lttctf_site_datum(site, LTTCTF_SITE_HEAD);
	record = writer->cursor;
	if (unlikely(!lttctf_ring_fits(writer, record, (uint32_t)head)))
		goto give_up;
	lttctf_record_fill((void *)record, head, slots, lttctf_cycles());
	lttctf_ring_commit(writer, record, (uint32_t)head);
	lttctf_level_leave(thread, 0);
	return true;

give_up:
	lttctf_level_leave(thread, 0);
	return false;
}

void lttctf_emit(struct lttctf_site *site, const uint64_t *slots)
{
	uint64_t state = lttctf_site_state(site);

	if (unlikely(!emit_quickly(site, slots, state)))
		emit_generally(site, slots, state, NULL);
}

uint32_t lttctf_emit_in_state(struct lttctf_site *site, const uint64_t *slots, uint64_t state)
{
	if (unlikely(!emit_quickly(site, slots, state)))
		return emit_generally(site, slots, state, NULL);
	return state & LTTCTF_STATE_SESSIONS;
}

void lttctf_emit_at(struct lttctf_site *site, const uint64_t *slots,
		    const struct lttctf_moment *moment)
{
	emit_generally(site, slots, lttctf_site_state(site), moment);
}
