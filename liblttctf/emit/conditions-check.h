/* Applies a site's plan to one event: who takes it, and for whom it calls for a snapshot. */
#ifndef LTTCTF_EMIT_CONDITIONS_CHECK_H
#define LTTCTF_EMIT_CONDITIONS_CHECK_H

#include "liblttctf/filter/conditions.h"
#include "liblttctf/process/thread.h"
#include "liblttctf/shared/site-state.h"

/* What a span's beginning leaves for its end. Starts as { 0 }. */
struct lttctf_opening {
	uint16_t offered; /* the sessions that were asked */
	uint16_t taken;
	uint32_t armed; /* a bit for each of the plan's timed triggers that held */
	const struct lttctf_plan *plan;
	uint64_t began_ns; /* 0 unless a trigger needs it */
};

struct lttctf_verdict {
	uint64_t state; /* with no condition left in it */
	uint32_t triggers; /* sessions */
};

static inline const struct lttctf_plan *lttctf_plan_of(const struct lttctf_site *site)
{
	/* It may be newer than the state. Pairs with the release in add_plan() in site.c. */
	return (const void *)__atomic_load_n(&site->runtime_data[LTTCTF_SITE_PLAN],
					     __ATOMIC_ACQUIRE);
}

/* The short way to the usual verdict of a lone filter. */
static inline bool lttctf_is_plainly_rejected(const struct lttctf_site *site, const uint64_t *slots)
{
	const struct lttctf_plan *plan = lttctf_plan_of(site);

	return plan->rests_on_table &&
	       !lttctf_filter_look_up(&lttctf_first_condition(plan)->filter, slots);
}

/* For a conditional state. A span's beginning passes its `opening`, any other event NULL. */
struct lttctf_verdict lttctf_judge(const struct lttctf_site *site, const uint64_t *slots,
				   uint64_t state, struct lttctf_opening *opening);

/* The end goes where the beginning went, and wherever a filter on its own fields holds. */
struct lttctf_verdict lttctf_judge_end(const struct lttctf_site *site, const uint64_t *slots,
				       uint64_t state, const struct lttctf_opening *opening);

/* The sessions for which the span has lasted too long. */
uint32_t lttctf_judge_duration(const struct lttctf_opening *opening);

#endif
