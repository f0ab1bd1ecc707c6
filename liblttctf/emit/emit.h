/* Ways to emit that the shim and spans need, beyond lttctf_emit(). */
#ifndef LTTCTF_EMIT_EMIT_H
#define LTTCTF_EMIT_EMIT_H

#include <stdbool.h>

#include <lttctf/abi.h>

#include "liblttctf/emit/conditions-check.h"
#include "liblttctf/shared/clock.h"

/* One point in time, by each clock that a session may use; 0 where that clock was not read. */
struct lttctf_timestamp {
	uint64_t by_clock[2];
};

/* Reads the clocks that the site's sessions use. */
static inline struct lttctf_timestamp lttctf_timestamp_for(const struct lttctf_site *site)
{
	bool needs_monotonic = lttctf_site_state(site) & LTTCTF_STATE_MONOTONIC;

	return (struct lttctf_timestamp){ {
		[LTTCTF_CLOCK_MONOTONIC] = needs_monotonic ? lttctf_monotonic_ns() : 0,
		[LTTCTF_CLOCK_CYCLES] = lttctf_cycles(),
	} };
}

/* Only for the sessions in the mask. The timestamp is an earlier one, or NULL for the present. */
void lttctf_emit_to(struct lttctf_site *site, const uint64_t *slots, uint32_t sessions,
		    const struct lttctf_timestamp *timestamp);

/*
 * Emits as if the site had this state and no conditions. Returns the sessions that recorded the
 * event, including any that could only count it as lost.
 */
uint32_t lttctf_emit_in_state(struct lttctf_site *site, const uint64_t *slots, uint64_t state);

/* These emit the halves of a span. Either may be off; `span_start` then stays { 0 }. */
void lttctf_emit_begin(struct lttctf_site *site, const uint64_t *slots,
		       struct lttctf_span_start *span_start);
void lttctf_emit_end(struct lttctf_site *site, const uint64_t *slots,
		     const struct lttctf_span_start *span_start);

/*
 * The two steps of lttctf_emit_end(), for a span with no id whose end differs between sessions. The
 * first returns the sessions that recorded it, and the second takes all of those, once.
 */
uint32_t lttctf_emit_end_to(struct lttctf_site *site, const uint64_t *slots, uint32_t sessions,
			    const struct lttctf_span_start *span_start);
void lttctf_span_has_ended(const struct lttctf_site *end,
			   const struct lttctf_span_start *span_start, uint32_t recorded);

void lttctf_fire_triggers(const struct lttctf_site *site, uint32_t sessions);

#endif
