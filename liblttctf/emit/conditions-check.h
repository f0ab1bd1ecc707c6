/* Checks a site's conditions on one event: which sessions record it, and which take a snapshot. */
#ifndef LTTCTF_EMIT_CONDITIONS_CHECK_H
#define LTTCTF_EMIT_CONDITIONS_CHECK_H

#include "liblttctf/filter/conditions.h"
#include "liblttctf/process/thread.h"
#include "liblttctf/shared/clock.h"
#include "liblttctf/shared/site-state.h"

/* What a span's end needs to know about its beginning. Initialise it to { 0 }. */
struct lttctf_span_start {
	uint16_t considered; /* the sessions that had a rule for the beginning */
	uint16_t recorded;
	uint32_t armed; /* a bit for each timed trigger whose condition held */
	const struct lttctf_condition_set *set;
	uint64_t time_ns; /* 0 unless a trigger needs it */
	uint64_t id; /* see span-id.h */
};

/* The bit of `armed` for the set's timed trigger with this number. */
static inline uint32_t lttctf_armed_bit(uint32_t number)
{
	return 1U << number % 32;
}

static inline bool lttctf_span_has_lasted(const struct lttctf_span_start *span_start, uint64_t ns)
{
	return !ns || (span_start->time_ns && lttctf_monotonic_ns() - span_start->time_ns > ns);
}

struct lttctf_check_result {
	uint64_t state; /* the site's, with only the sessions that want this event */
	uint32_t triggers; /* the sessions to snapshot */
};

static inline const struct lttctf_condition_set *
lttctf_conditions_of(const struct lttctf_site *site)
{
	/* It may be newer than the state. Pairs with the release in add_conditions() in site.c. */
	return (const void *)__atomic_load_n(&site->runtime_data[LTTCTF_SITE_CONDITIONS],
					     __ATOMIC_ACQUIRE);
}

/* A fast test for the usual case: there is one filter, and its truth table rejects the event. */
static inline bool lttctf_table_rejects(const struct lttctf_site *site, const uint64_t *slots)
{
	const struct lttctf_condition_set *set = lttctf_conditions_of(site);

	return set->table_decides &&
	       !lttctf_filter_look_up(&lttctf_first_condition(set)->filter, slots);
}

/* For a conditional state. A span's beginning passes its `span_start`; other events pass NULL. */
struct lttctf_check_result lttctf_check_conditions(const struct lttctf_site *site,
						   const uint64_t *slots, uint64_t state,
						   struct lttctf_span_start *span_start);

/* A session records the end if it recorded the beginning, or a filter on the end's fields holds. */
struct lttctf_check_result lttctf_check_end_conditions(const struct lttctf_site *site,
						       const uint64_t *slots, uint64_t state,
						       const struct lttctf_span_start *span_start);

#endif
