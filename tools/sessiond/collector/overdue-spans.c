#include "tools/sessiond/collector/overdue-spans.h"

#include "liblttctf/shared/doorbell.h"
#include "liblttctf/shared/open-spans.h"
#include "tools/sessiond/collector/scan.h"

#define SHORTEST_INTERVAL_NS (10 * LTTCTF_NS_PER_MS)

struct check {
	struct lttctf_doorbell *doorbell;
	struct session *session;
	uint64_t now;
	uint64_t next_ns;
};

static void check_entry(struct check *check, _Atomic uint64_t *word, int32_t pid)
{
	union lttctf_open_span entry = { .word = *word }, fired = entry;
	uint64_t deadline_ns = (uint64_t)entry.deadline_ms * LTTCTF_NS_PER_MS;

	if (!entry.word || entry.has_fired || entry.session != check->session->index)
		return;
	fired.has_fired = true;
	if (deadline_ns > check->now)
		check->next_ns = deadline_ns < check->next_ns ? deadline_ns : check->next_ns;
	else if (atomic_compare_exchange_strong(word, &entry.word, fired.word))
		lttctf_doorbell_request_snapshot(check->doorbell, 1U << check->session->index, pid,
						 fired.event_id ?: UINT32_MAX);
}

static void check_process(struct process *process, struct subscription *subscription, void *context)
{
	const struct buffer_file *file = &process->file;
	struct lttctf_open_spans *table = lttctf_open_spans_of(buffer_file_live_header(file));
	struct check *check = context;

	(void)subscription;
	if (process->ended_ns)
		return;
	for (size_t bucket = 0; bucket < LTTCTF_OPEN_SPAN_BUCKETS; bucket++) {
		for (size_t i = 0; i < LTTCTF_OPEN_SPAN_BUCKET_SIZE; i++)
			check_entry(check, &table->entries[bucket][i], file->header.pid);
	}
	if (table->overflowed & 1U << check->session->index)
		summary_add_notice(
			&check->session->summary, 0,
			xformat("%s (pid %d) had too many spans open for --open-for, so some can "
				"fire only when they end; narrow the trigger with --filter",
				file->header.program, file->header.pid));
}

static uint64_t shortest_limit_ns(const struct rule_list *rules)
{
	uint64_t shortest = 0;

	for (const struct rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
		if (rule->fires_while_open && (!shortest || rule->longer_than_ns < shortest))
			shortest = rule->longer_than_ns;
	}
	return shortest;
}

void overdue_spans_check(struct collector *collector, struct session *session)
{
	uint64_t limit_ns = shortest_limit_ns(&session->options.rules);
	uint64_t now = lttctf_monotonic_ns();
	struct flight *flight = &session->flight;
	/* A span that begins after this check cannot be due sooner. */
	struct check check = { collector->scratch.doorbell, session, now, now + limit_ns };

	if (!limit_ns || session->state->phase != PHASE_RUNNING) {
		flight->next_span_check_ns = 0;
		return;
	}
	if (now < flight->next_span_check_ns && flight->next_span_check_ns <= check.next_ns)
		return;
	scan_subscriptions(collector, session, check_process, &check);
	flight->next_span_check_ns = check.next_ns > now + SHORTEST_INTERVAL_NS ?
					     check.next_ns :
					     now + SHORTEST_INTERVAL_NS;
}
