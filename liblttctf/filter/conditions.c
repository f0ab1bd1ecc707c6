#include "liblttctf/filter/conditions.h"

#include <string.h>

#include "liblttctf/shared/rules.h"
#include "liblttctf/shared/site-state.h"
#include "liblttctf/shared/sys.h"

/* Enough for a bank that is full of conditions on one event. Only what is used takes memory. */
#define LARGEST_PLAN ((size_t)384 << 10)
#define ARENA_SIZE (LARGEST_PLAN + ((size_t)128 << 10))

static char *unused;
static char *arena_end;
static const struct lttctf_plan *plans;
static uint32_t counters_given;

static void drop_conditions_of(struct lttctf_plan *plan, unsigned int session)
{
	char *kept = plan->conditions;
	char *end = (char *)plan + plan->size;

	for (char *at = kept; at < end;) {
		const struct lttctf_condition *condition = (const void *)at;
		size_t size = condition->size;

		if (condition->grant & 1U << session) {
			plan->count--;
		} else {
			memmove(kept, at, size);
			kept += size;
		}
		at += size;
	}
	memset(kept, 0, (size_t)(end - kept));
	plan->size = kept - (char *)plan;
	plan->certain &= ~(1U << session | LTTCTF_STATE_STACKS(session));
}

static bool add_condition(struct lttctf_plan *plan, const struct lttctf_walk *walk,
			  const struct lttctf_descriptor *event)
{
	struct lttctf_condition *condition = (void *)((char *)plan + plan->size);
	const struct lttctf_rule *rule = &walk->rule;
	size_t room = LARGEST_PLAN - plan->size;
	bool is_bound;

	if (room < sizeof(*condition))
		return false;
	is_bound = lttctf_filter_bind(
		&condition->filter, (room - sizeof(*condition)) / sizeof(struct lttctf_bound_step),
		walk->glob + rule->glob_length, rule->filter_length, event);
	condition->size = sizeof(*condition) +
			  condition->filter.step_count * sizeof(struct lttctf_bound_step);
	condition->grant = lttctf_rule_grant(rule, event);
	condition->sample_period = rule->sample_period;
	condition->is_trigger = rule->action == LTTCTF_RULE_TRIGGER;
	condition->longer_than_ns = rule->longer_than_ns;
	plan->has_timed_trigger |= rule->longer_than_ns != 0;
	plan->size += condition->size;
	plan->count++;
	return is_bound;
}

static bool fill(struct lttctf_plan *plan, const struct lttctf_control *control, uint64_t state,
		 const struct lttctf_descriptor *event)
{
	struct lttctf_walk walk = lttctf_walk_begin(control);
	const struct lttctf_rule *rule = &walk.rule;

	while (lttctf_walk_next(&walk)) {
		if (!(state & 1U << rule->session) || !lttctf_rule_matches(rule, walk.glob, event))
			continue;
		if (rule->action == LTTCTF_RULE_EXCLUDE)
			drop_conditions_of(plan, rule->session);
		else if (!lttctf_rule_is_conditional(rule))
			plan->certain |= lttctf_rule_grant(rule, event);
		else if (!add_condition(plan, &walk, event))
			return false;
	}
	plan->rests_on_table = plan->count == 1 && !plan->certain &&
			       lttctf_first_condition(plan)->filter.has_table;
	return lttctf_walk_end(&walk) && walk.generation == LTTCTF_STATE_GENERATION(state);
}

static const struct lttctf_plan *find_equal(const struct lttctf_plan *plan)
{
	const size_t start = offsetof(struct lttctf_plan, size);
	const struct lttctf_plan *other = plans;

	while (other && (other->size != plan->size ||
			 memcmp((const char *)other + start, (const char *)plan + start,
				plan->size - start) != 0))
		other = other->next;
	return other;
}

static bool make_room(void)
{
	char *arena;

	if (unused && (size_t)(arena_end - unused) >= LARGEST_PLAN)
		return true;
	arena = lttctf_map_private(ARENA_SIZE);
	if (!arena)
		return false;
	/* In this order, for the sake of a child forked meanwhile. */
	unused = NULL;
	atomic_signal_fence(memory_order_seq_cst);
	arena_end = arena + ARENA_SIZE;
	atomic_signal_fence(memory_order_seq_cst);
	unused = arena;
	return true;
}

const struct lttctf_plan *lttctf_plan_make(const struct lttctf_control *control, uint64_t state,
					   const struct lttctf_descriptor *event, uint32_t event_id)
{
	const struct lttctf_plan *equal = NULL;
	struct lttctf_plan *plan;

	if (!make_room())
		return NULL;
	plan = (void *)unused;
	/* A child forked from here on takes a new arena, since this one may hold half a plan. */
	unused = NULL;
	atomic_signal_fence(memory_order_seq_cst);
	plan->size = offsetof(struct lttctf_plan, conditions);
	plan->event_id = event_id;
	if (!fill(plan, control, state, event) || (equal = find_equal(plan))) {
		memset(plan, 0, plan->size);
		atomic_signal_fence(memory_order_seq_cst);
		unused = (char *)plan;
		return equal;
	}
	plan->first_counter = counters_given;
	counters_given += plan->count;
	plan->next = plans;
	atomic_signal_fence(memory_order_seq_cst);
	plans = plan;
	unused = (char *)plan + plan->size;
	return plan;
}
