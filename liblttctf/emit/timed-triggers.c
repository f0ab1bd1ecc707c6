#include "liblttctf/emit/timed-triggers.h"

#include "liblttctf/process/process.h"
#include "liblttctf/shared/clock.h"
#include "liblttctf/shared/open-spans.h"

static struct lttctf_open_spans *table_for(const struct lttctf_condition *condition)
{
	struct lttctf_buffer_header *header = lttctf_process_header();

	return condition->fires_while_open && header ? lttctf_open_spans_of(header) : NULL;
}

/* The span's end, which may be on another thread, finds the same bucket and entry. */
static _Atomic uint64_t *bucket_of(struct lttctf_open_spans *table,
				   const struct lttctf_span_start *span_start)
{
	uint64_t hash = span_start->time_ns * UINT64_C(0x9e3779b97f4a7c15);

	return table->entries[(hash >> 32) % LTTCTF_OPEN_SPAN_BUCKETS];
}

static union lttctf_open_span entry_of(const struct lttctf_span_start *span_start,
				       const struct lttctf_condition *condition)
{
	return (union lttctf_open_span){
		.deadline_ms = span_start->time_ns / LTTCTF_NS_PER_MS +
			       condition->longer_than_ns / LTTCTF_NS_PER_MS + 2, /* rounded up */
		.event_id = span_start->set->event_id,
		.session = __builtin_ctz(condition->state_bits),
	};
}

static bool add_entry(_Atomic uint64_t *bucket, union lttctf_open_span entry)
{
	for (size_t i = 0; i < LTTCTF_OPEN_SPAN_BUCKET_SIZE; i++) {
		union lttctf_open_span old = { .word = bucket[i] };

		if ((!old.word || old.has_fired) &&
		    atomic_compare_exchange_strong(&bucket[i], &old.word, entry.word))
			return true;
	}
	return false;
}

static bool remove_entry(_Atomic uint64_t *bucket, union lttctf_open_span entry)
{
	for (size_t i = 0; i < LTTCTF_OPEN_SPAN_BUCKET_SIZE; i++) {
		if (bucket[i] == entry.word &&
		    atomic_compare_exchange_strong(&bucket[i], &(uint64_t){ entry.word }, 0))
			return true;
	}
	return false;
}

/* Returns whether the daemon has fired for this span already. */
static bool withdraw(struct lttctf_open_spans *table, const struct lttctf_span_start *span_start,
		     const struct lttctf_condition *condition)
{
	union lttctf_open_span entry = entry_of(span_start, condition);
	_Atomic uint64_t *bucket = bucket_of(table, span_start);

	if (remove_entry(bucket, entry))
		return false;
	entry.has_fired = true;
	/* Another span may have taken the entry since. */
	return remove_entry(bucket, entry) || !(table->overflowed & 1U << entry.session);
}

static bool is_armed(const struct lttctf_span_start *span_start,
		     const struct lttctf_condition *condition, uint32_t *timed)
{
	return condition->longer_than_ns && (span_start->armed & lttctf_armed_bit(++*timed)) &&
	       (span_start->recorded & condition->state_bits);
}

void lttctf_timed_triggers_begin(const struct lttctf_span_start *span_start)
{
	uint32_t timed = 0;
	uint32_t i = 0;

	LTTCTF_FOR_EACH_CONDITION(condition, i, span_start->set) {
		struct lttctf_open_spans *table = table_for(condition);

		if (is_armed(span_start, condition, &timed) && table &&
		    !add_entry(bucket_of(table, span_start), entry_of(span_start, condition)))
			table->overflowed |= condition->state_bits & LTTCTF_STATE_SESSIONS;
	}
}

uint32_t lttctf_timed_triggers_end(const struct lttctf_span_start *span_start)
{
	uint32_t triggers = 0;
	uint32_t timed = 0;
	uint32_t i = 0;

	LTTCTF_FOR_EACH_CONDITION(condition, i, span_start->set) {
		struct lttctf_open_spans *table = table_for(condition);

		if (is_armed(span_start, condition, &timed) &&
		    !(table && withdraw(table, span_start, condition)) &&
		    lttctf_span_has_lasted(span_start, condition->longer_than_ns))
			triggers |= condition->state_bits;
	}
	return triggers;
}
