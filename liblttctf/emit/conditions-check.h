/* Applies a site's plan to one event: who takes it, and for whom it calls for a snapshot. */
#ifndef LTTCTF_EMIT_CONDITIONS_CHECK_H
#define LTTCTF_EMIT_CONDITIONS_CHECK_H

#include "liblttctf/filter/conditions.h"
#include "liblttctf/process/thread.h"
#include "liblttctf/shared/site-state.h"

/* What a span's beginning leaves for its end. Starts as { 0 }. */
struct lttctf_span_start {
	uint16_t considered; /* the sessions that were asked */
	uint16_t recorded;
	uint32_t armed; /* a bit for each of the plan's timed triggers that held */
	const struct lttctf_condition_set *set;
	uint64_t time_ns; /* 0 unless a trigger needs it */
};

struct lttctf_check_result {
	uint64_t state; /* with no condition left in it */
	uint32_t triggers; /* sessions */
};

static inline const struct lttctf_condition_set *
lttctf_conditions_of(const struct lttctf_site *site)
{
	/* It may be newer than the state. Pairs with the release in add_conditions() in site.c. */
	return (const void *)__atomic_load_n(&site->runtime_data[LTTCTF_SITE_CONDITIONS],
					     __ATOMIC_ACQUIRE);
}

/* The short way to the usual verdict of a lone filter. */
static inline bool lttctf_table_rejects(const struct lttctf_site *site, const uint64_t *slots)
{
	const struct lttctf_condition_set *set = lttctf_conditions_of(site);

	return set->table_decides &&
	       !lttctf_filter_look_up(&lttctf_first_condition(set)->filter, slots);
}

/* For a conditional state. A span's beginning passes its `span_start`, any other event NULL. */
struct lttctf_check_result lttctf_check_conditions(const struct lttctf_site *site,
						   const uint64_t *slots, uint64_t state,
						   struct lttctf_span_start *span_start);

/* The end goes where the beginning went, and wherever a filter on its own fields holds. */
struct lttctf_check_result lttctf_check_end_conditions(const struct lttctf_site *site,
						       const uint64_t *slots, uint64_t state,
						       const struct lttctf_span_start *span_start);

/* The sessions for which the span has lasted too long. */
uint32_t lttctf_check_span_duration(const struct lttctf_span_start *span_start);

#endif
