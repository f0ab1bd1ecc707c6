/* A span decides at its beginning which sessions get its end, whatever the rules are by then. */
#include <string.h>

#include "liblttctf/emit/clock-fence.h"
#include "liblttctf/emit/emit.h"
#include "liblttctf/emit/span-id.h"
#include "liblttctf/emit/timed-triggers.h"
#include "liblttctf/process/primary-runtime.h"
#include "liblttctf/process/process.h"
#include "liblttctf/process/thread-list.h"
#include "liblttctf/shared/rules.h"

/* Indexes of a span's runtime_data. */
enum {
	END_STATE, /* the end's state at the beginning, with only the span's sessions */
	NEWEST_SESSION, /* the highest id among them. Ids grow, so a higher one came later. */
	START,
};

_Static_assert(sizeof(struct lttctf_span_start) <= 4 * sizeof(uint64_t), "it must fit the span");

static uint64_t current_id_of(unsigned int session)
{
	struct lttctf_session_settings settings;

	lttctf_rules_get_session(lttctf_process.control, session, &settings);
	return settings.id;
}

static uint64_t newest_id_among(uint32_t sessions, uint64_t generation)
{
	const struct lttctf_thread *thread = lttctf_this_thread;
	uint64_t newest = 0;

	for (; sessions; sessions &= sessions - 1) {
		unsigned int session = __builtin_ctz(sessions);
		const struct lttctf_thread_ring *ring = thread ? &thread->rings[session][0] : NULL;
		uint64_t id = ring && ring->generation == generation ? ring->session_id :
								       current_id_of(session);

		newest = id > newest ? id : newest;
	}
	return newest;
}

static uint64_t fresh_state_of(struct lttctf_site *site)
{
	if (lttctf_site_peek(site) >> 32)
		lttctf_site_refresh(site);
	return lttctf_site_state(site);
}

uint32_t lttctf_span_begin(struct lttctf_site *site, const uint64_t *slots,
			   struct lttctf_span *span, struct lttctf_site *end)
{
	const struct lttctf_primary_runtime *primary = lttctf_other_primary();
	uint64_t state = lttctf_site_state(site);
	struct lttctf_span_start span_start = { 0 };
	uint64_t end_state;
	uint32_t sessions;

	if (primary)
		return primary->span_begin(site, slots, span, end);
	/* Do this first, so that registering the end does not count as time in the span. */
	end_state = fresh_state_of(end) & ~(uint64_t)LTTCTF_STATE_CONDITIONAL;
	if (lttctf_site_descriptor(site)->role == LTTCTF_ROLE_STAGE_BEGIN)
		clock_fence();
	lttctf_emit_begin(site, slots, &span_start);
	sessions = span_start.recorded;
	memcpy(&span->runtime_data[START], &span_start, sizeof(span_start));
	span->end = end;
	span->runtime_data[END_STATE] = end_state & (sessions | ~(uint64_t)LTTCTF_STATE_SESSIONS);
	span->runtime_data[NEWEST_SESSION] =
		newest_id_among(sessions, LTTCTF_STATE_GENERATION(state));
	span->sessions = sessions;
	return sessions;
}

/* Drops the sessions that have ended since the beginning. A new one may have their index. */
static uint64_t state_under_new_rules(const struct lttctf_span *span, uint64_t generation)
{
	uint32_t state = (uint32_t)span->runtime_data[END_STATE];

	for (uint32_t rest = state & LTTCTF_STATE_SESSIONS; rest; rest &= rest - 1) {
		unsigned int session = __builtin_ctz(rest);
		uint64_t id = current_id_of(session);

		if (!id || id > span->runtime_data[NEWEST_SESSION])
			state &= ~(1U << session);
	}
	return generation | state;
}

static uint32_t emit_end(struct lttctf_site *site, const uint64_t *slots, uint64_t state,
			 uint64_t id)
{
	LTTCTF_APPEND_SPAN_ID(copy, site, slots, id);
	return lttctf_emit_in_state(site, copy, state);
}

void lttctf_span_end(const struct lttctf_span *span, const uint64_t *slots)
{
	const struct lttctf_primary_runtime *primary = lttctf_other_primary();
	uint64_t state = span->runtime_data[END_STATE];
	struct lttctf_span_start span_start;
	uint64_t generation;
	uint32_t recorded;

	if (primary) {
		primary->span_end(span, slots);
		return;
	}
	generation = LTTCTF_STATE_GENERATION(fresh_state_of(span->end));
	if (generation != LTTCTF_STATE_GENERATION(state))
		state = state_under_new_rules(span, generation);
	memcpy(&span_start, &span->runtime_data[START], sizeof(span_start));
	recorded = emit_end(span->end, slots, state, span_start.id);
	if (span_start.armed)
		lttctf_fire_triggers(span->end, lttctf_timed_triggers_end(&span_start) & recorded);
}
