#include "liblttctf/emit.h"

#include <string.h>

#include "liblttctf/host.h"
#include "liblttctf/nesting.h"
#include "liblttctf/process.h"
#include "liblttctf/site.h"
#include "liblttctf/sys.h"

#define unlikely(condition) __builtin_expect(!!(condition), 0)

static const char null_string[] = "(null)";

struct event {
	uint64_t head;
	const uint64_t *slots;
	uint64_t string_slots;
	uint32_t string_lengths[LTTCTF_MAX_FIELDS];
	size_t size;
	const struct lttctf_moment *moment;
};

/* Slot by slot: a wider load would stall on the caller's separate stores. */
static inline __attribute__((always_inline)) void
fill_record(struct lttctf_event_record *record, uint64_t head, const uint64_t *slots, uint64_t time)
{
	size_t count = ((uint32_t)head - sizeof(*record)) / sizeof(*slots);

	memcpy(&record->head, &head, sizeof(head));
	record->time = time;
	for (size_t i = 0; i < count; i++)
		record->slots[i] = ((const volatile uint64_t *)slots)[i];
}

static const char *string_in(const uint64_t *slot)
{
	return slot[0] ? (const char *)slot[0] : null_string;
}

static void measure(struct event *event)
{
	uint32_t *length = event->string_lengths;

	event->size = (uint32_t)event->head;
	for (uint64_t rest = event->string_slots; rest; rest &= rest - 1) {
		const uint64_t *slot = &event->slots[__builtin_ctzll(rest)];
		bool is_bounded = slot[0] && slot[1] < LTTCTF_MAX_RECORD_SIZE;

		*length = strnlen(string_in(slot), is_bounded ? slot[1] : LTTCTF_MAX_RECORD_SIZE);
		event->size += *length++;
	}
	event->size = lttctf_round_up(event->size, sizeof(uint64_t));
}

/* Lengths were fixed beforehand, so a string that changes meanwhile shifts nothing. */
static void append_strings(struct lttctf_event_record *record, const struct event *event)
{
	const uint32_t *length = event->string_lengths;
	char *text = (char *)record + (uint32_t)event->head;

	record->head.size = event->size;
	for (uint64_t rest = event->string_slots; rest; rest &= rest - 1) {
		int index = __builtin_ctzll(rest);

		record->slots[index] = *length;
		memcpy(text, string_in(&event->slots[index]), *length);
		text += *length++;
	}
}

static uint64_t time_of(const struct event *event, enum lttctf_clock clock)
{
	uint64_t earlier =
		event->moment ? event->moment->by_clock[clock == LTTCTF_CLOCK_CYCLES] : 0;

	return earlier ? earlier : lttctf_clock_read(clock);
}

static void write_event(struct lttctf_ring_writer *writer, const struct event *event)
{
	/* Stamped first, so that a wait for room does not move the event. */
	uint64_t time = time_of(event, writer->clock);
	struct lttctf_event_record *record = lttctf_ring_reserve(writer, event->size);

	if (!record)
		return;
	fill_record(record, event->head, event->slots, time);
	if (event->string_slots)
		append_strings(record, event);
	lttctf_ring_commit(writer, record, event->size);
}

static void write_to_session(const struct lttctf_write *write, unsigned int session, uint64_t state,
			     const struct event *event)
{
	struct lttctf_thread *thread = write->thread;
	struct lttctf_lane *lane = &thread->lanes[session][write->level];

	if (lane->generation != LTTCTF_STATE_GENERATION(state) &&
	    !lttctf_thread_open_lane(thread, session, write->level))
		return;
	write_event(&lane->writer, event);
	if (write->level == 0 && state == (lane->generation | 1U << session)) {
		thread->fast_state = 0;
		atomic_signal_fence(memory_order_seq_cst);
		thread->fast_writer = &lane->writer;
		atomic_signal_fence(memory_order_seq_cst);
		thread->fast_state = state;
	}
}

__attribute__((noinline)) void lttctf_emit_at(struct lttctf_site *site, const uint64_t *slots,
					      const struct lttctf_moment *moment)
{
	const struct lttctf_host *host = lttctf_other_host();
	uint64_t state = lttctf_site_state(site);
	uint32_t sessions = state & LTTCTF_STATE_SESSIONS;
	struct lttctf_write write;
	struct event event;

	if (unlikely(host)) {
		host->emit(site, slots);
		return;
	}
	if (!sessions)
		return;
	if ((state & LTTCTF_STATE_UNREGISTERED) ||
	    !lttctf_write_begin(&write, (uintptr_t)__builtin_dwarf_cfa())) {
		lttctf_process_count_lost(sessions);
		return;
	}
	event.head = lttctf_site_datum(site, LTTCTF_SITE_HEAD);
	event.string_slots = lttctf_site_datum(site, LTTCTF_SITE_STRING_SLOTS);
	event.slots = slots;
	event.moment = moment;
	measure(&event);
	for (; sessions; sessions &= sessions - 1)
		write_to_session(&write, __builtin_ctz(sessions), state, &event);
	lttctf_level_leave(write.thread, write.level);
}

/* The fast path: one session, the cycle counter, no strings, no nesting, and room in the
 * sub-buffer. */
void lttctf_emit(struct lttctf_site *site, const uint64_t *slots)
{
	struct lttctf_thread *thread = lttctf_this_thread;
	struct lttctf_ring_writer *writer;
	uint64_t state;
	uint64_t head;
	char *record;

	if (unlikely(!thread || thread->writing[0]))
		goto general;
	lttctf_level_enter(thread, 0, (uintptr_t)__builtin_dwarf_cfa());
	state = lttctf_site_state(site);
	if (unlikely(state != thread->fast_state || !lttctf_thread_is_current(thread)))
		goto leave;
	writer = thread->fast_writer;
	head = lttctf_site_datum(site, LTTCTF_SITE_HEAD);
	record = writer->cursor;
	if (unlikely(!lttctf_ring_fits(writer, record, (uint32_t)head)))
		goto leave;
	fill_record((void *)record, head, slots, lttctf_cycles());
	lttctf_ring_commit(writer, record, (uint32_t)head);
	lttctf_level_leave(thread, 0);
	return;

leave:
	lttctf_level_leave(thread, 0);
general:
	lttctf_emit_at(site, slots, NULL);
}
