#include "liblttctf/emit/conditions-check.h"

#include "liblttctf/process/process.h"
#include "liblttctf/shared/clock.h"

#define ARMED_BITS 32

#define FOR_EACH_CONDITION(condition, index, plan)                                    \
	for (const struct lttctf_condition *condition = lttctf_first_condition(plan); \
	     (index) < (plan)->count; (condition) = lttctf_next_condition(condition), (index)++)

static int64_t get_id(uint8_t op)
{
	const struct lttctf_thread *thread = lttctf_thread_get();

	if (!thread)
		return -1;
	return op == LTTCTF_OP_PID ? thread->owner.pid : thread->owner.tid;
}

static const struct lttctf_filter_context context = { get_id, lttctf_process.settings.program };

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

static inline bool holds(const struct lttctf_condition *condition, uint32_t counter,
			 const struct lttctf_site *site, const uint64_t *slots)
{
	const struct lttctf_bound_filter *filter = &condition->filter;

	return (filter->has_table ?
			lttctf_filter_look_up(filter, slots) :
			lttctf_filter_run(filter, lttctf_site_descriptor(site), slots, &context)) &&
	       (!condition->sample_period || is_sampled(counter, condition->sample_period));
}

static struct lttctf_verdict narrow(uint64_t state, uint32_t granted, uint32_t triggers)
{
	const uint64_t open_bits = LTTCTF_STATE_CONDITIONAL | LTTCTF_STATE_GRANTS;

	return (struct lttctf_verdict){ state & (~open_bits | granted), triggers };
}

struct lttctf_verdict lttctf_judge(const struct lttctf_site *site, const uint64_t *slots,
				   uint64_t state, struct lttctf_opening *opening)
{
	const struct lttctf_plan *plan = lttctf_plan_of(site);
	uint32_t granted = plan->certain;
	uint32_t triggers = 0;
	uint32_t timed = 0;
	uint32_t i = 0;

	FOR_EACH_CONDITION(condition, i, plan) {
		timed += condition->longer_than_ns != 0;
		if (!holds(condition, plan->first_counter + i, site, slots))
			continue;
		granted |= condition->grant;
		if (condition->longer_than_ns && opening)
			opening->armed |= 1U << timed % ARMED_BITS;
		else if (condition->is_trigger && !condition->longer_than_ns)
			triggers |= condition->grant;
	}
	if (opening && plan->has_timed_trigger) {
		opening->plan = plan;
		opening->began_ns = lttctf_monotonic_ns();
	}
	return narrow(state, granted, triggers);
}

static bool has_lasted(const struct lttctf_opening *opening, uint64_t ns)
{
	return !ns || (opening->began_ns && lttctf_monotonic_ns() - opening->began_ns > ns);
}

struct lttctf_verdict lttctf_judge_end(const struct lttctf_site *site, const uint64_t *slots,
				       uint64_t state, const struct lttctf_opening *opening)
{
	const struct lttctf_plan *plan = lttctf_plan_of(site);
	uint32_t granted = plan->certain | opening->taken;
	uint32_t triggers = 0;
	uint32_t i = 0;

	FOR_EACH_CONDITION(condition, i, plan) {
		if (((condition->grant & opening->offered) && !condition->filter.reads_fields) ||
		    !holds(condition, plan->first_counter + i, site, slots))
			continue;
		granted |= condition->grant;
		if (condition->is_trigger && has_lasted(opening, condition->longer_than_ns))
			triggers |= condition->grant;
	}
	return narrow(state, granted, triggers);
}

uint32_t lttctf_judge_duration(const struct lttctf_opening *opening)
{
	uint32_t triggers = 0;
	uint32_t timed = 0;
	uint32_t i = 0;

	FOR_EACH_CONDITION(condition, i, opening->plan) {
		if (condition->longer_than_ns && (opening->armed & 1U << ++timed % ARMED_BITS) &&
		    has_lasted(opening, condition->longer_than_ns))
			triggers |= condition->grant;
	}
	return triggers;
}
