#include "liblttctf/emit/conditions-check.h"

/* Each thread counts for itself, so that sampling needs no shared write. */
static bool is_sampled(uint32_t counter, uint32_t period)
{
	struct lttctf_thread *thread = lttctf_this_thread ?: lttctf_thread_get();
	uint32_t *left;

	if (!thread)
		return true;
	left = &thread->samples_to_skip[counter % LTTCTF_SAMPLE_COUNTERS];
	if (*left && *left < period) {
		--*left;
		return false;
	}
	*left = period - 1;
	return true;
}

static inline bool condition_holds(const struct lttctf_condition *condition, uint32_t counter,
				   const struct lttctf_site *site, const uint64_t *slots)
{
	return lttctf_filter_holds(&condition->filter, lttctf_site_descriptor(site), slots) &&
	       (!condition->sample_period || is_sampled(counter, condition->sample_period));
}

static struct lttctf_check_result make_result(uint64_t state, uint32_t enabled, uint32_t triggers)
{
	const uint64_t decided_bits = LTTCTF_STATE_CONDITIONAL | LTTCTF_STATE_RULE_BITS;

	return (struct lttctf_check_result){ state & (~decided_bits | enabled), triggers };
}

struct lttctf_check_result lttctf_check_conditions(const struct lttctf_site *site,
						   const uint64_t *slots, uint64_t state,
						   struct lttctf_span_start *span_start)
{
	const struct lttctf_condition_set *set = lttctf_conditions_of(site);
	uint32_t enabled = set->unconditional;
	uint32_t triggers = 0;
	uint32_t timed = 0;
	uint32_t i = 0;

	LTTCTF_FOR_EACH_CONDITION(condition, i, set) {
		timed += condition->longer_than_ns != 0;
		if (!condition_holds(condition, set->first_counter + i, site, slots))
			continue;
		enabled |= condition->state_bits;
		if (condition->longer_than_ns && span_start)
			span_start->armed |= lttctf_armed_bit(timed);
		else if (condition->is_trigger && !condition->longer_than_ns)
			triggers |= condition->state_bits;
	}
	if (span_start && set->has_timed_trigger) {
		span_start->set = set;
		span_start->time_ns = lttctf_monotonic_ns();
	}
	return make_result(state, enabled, triggers);
}

struct lttctf_check_result lttctf_check_end_conditions(const struct lttctf_site *site,
						       const uint64_t *slots, uint64_t state,
						       const struct lttctf_span_start *span_start)
{
	const struct lttctf_condition_set *set = lttctf_conditions_of(site);
	uint32_t enabled = set->unconditional | span_start->recorded;
	uint32_t triggers = 0;
	uint32_t i = 0;

	LTTCTF_FOR_EACH_CONDITION(condition, i, set) {
		if (!(condition->state_bits & state) ||
		    ((condition->state_bits & span_start->considered) &&
		     !condition->filter.reads_fields) ||
		    !condition_holds(condition, set->first_counter + i, site, slots))
			continue;
		enabled |= condition->state_bits;
		if (condition->is_trigger &&
		    lttctf_span_has_lasted(span_start, condition->longer_than_ns))
			triggers |= condition->state_bits;
	}
	return make_result(state, enabled, triggers);
}
