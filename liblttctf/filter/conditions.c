#include "liblttctf/filter/conditions.h"

#include <string.h>

#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/rules.h"
#include "liblttctf/shared/site-state.h"
#include "liblttctf/shared/sys.h"

/* Enough for a bank that is full of conditions on one event. Only what is used takes memory. */
#define MAX_SET_SIZE ((size_t)384 << 10)
#define ARENA_SIZE (MAX_SET_SIZE + ((size_t)128 << 10))

static char *arena_next;
static char *arena_end;
static const struct lttctf_condition_set *all_sets;
static uint32_t counters_used;

static void drop_conditions_of(struct lttctf_condition_set *set, unsigned int session)
{
	char *kept = set->items;
	char *end = (char *)set + set->size;

	for (char *at = kept; at < end;) {
		const struct lttctf_condition *condition = (const void *)at;
		size_t size = condition->size;

		if (condition->state_bits & 1U << session) {
			set->count--;
		} else {
			memmove(kept, at, size);
			kept += size;
		}
		at += size;
	}
	memset(kept, 0, (size_t)(end - kept));
	set->size = kept - (char *)set;
	set->unconditional &= ~(1U << session | LTTCTF_STATE_STACKS(session));
}

static bool add_condition(struct lttctf_condition_set *set, const struct lttctf_rule_cursor *cursor,
			  const struct lttctf_descriptor *event,
			  const struct lttctf_filter_context *context)
{
	struct lttctf_condition *condition = (void *)((char *)set + set->size);
	const struct lttctf_rule *rule = &cursor->rule;
	size_t room = MAX_SET_SIZE - set->size;
	bool is_bound;

	if (room < sizeof(*condition))
		return false;
	is_bound = lttctf_filter_bind(
		&condition->filter, (room - sizeof(*condition)) / sizeof(struct lttctf_bound_step),
		cursor->glob + rule->glob_length, rule->filter_length, event, context);
	condition->size = sizeof(*condition) +
			  condition->filter.step_count * sizeof(struct lttctf_bound_step);
	condition->state_bits = lttctf_rule_state_bits(rule, event);
	condition->sample_period = rule->sample_period;
	condition->is_trigger = rule->action == LTTCTF_RULE_TRIGGER;
	condition->longer_than_ns = rule->longer_than_ns;
	condition->fires_while_open = rule->fires_while_open;
	set->has_timed_trigger |= rule->longer_than_ns != 0;
	set->size += condition->size;
	set->count++;
	return is_bound;
}

static bool fill_set(struct lttctf_condition_set *set, const struct lttctf_control *control,
		     uint64_t state, const struct lttctf_descriptor *event,
		     const struct lttctf_filter_context *context)
{
	struct lttctf_rule_cursor cursor = lttctf_rules_begin(control);
	const struct lttctf_rule *rule = &cursor.rule;

	while (lttctf_rules_next(&cursor)) {
		if (!(state & 1U << rule->session) ||
		    !lttctf_rule_matches(rule, cursor.glob, event))
			continue;
		if (rule->action == LTTCTF_RULE_EXCLUDE)
			drop_conditions_of(set, rule->session);
		else if (!lttctf_rule_is_conditional(rule))
			set->unconditional |= lttctf_rule_state_bits(rule, event);
		else if (!add_condition(set, &cursor, event, context))
			return false;
	}
	/* What becomes of one half of a request depends on the other. */
	set->table_decides = set->count == 1 && !set->unconditional &&
			     !lttctf_role_is_request(event->role) &&
			     lttctf_first_condition(set)->filter.has_table;
	return lttctf_rules_unchanged(&cursor) &&
	       cursor.generation == LTTCTF_STATE_GENERATION(state);
}

static const struct lttctf_condition_set *find_equal(const struct lttctf_condition_set *set)
{
	const size_t start = offsetof(struct lttctf_condition_set, size);
	const struct lttctf_condition_set *other = all_sets;

	while (other && (other->size != set->size ||
			 memcmp((const char *)other + start, (const char *)set + start,
				set->size - start) != 0))
		other = other->next;
	return other;
}

static bool make_room(void)
{
	char *arena;

	if (arena_next && (size_t)(arena_end - arena_next) >= MAX_SET_SIZE)
		return true;
	arena = lttctf_map_private(ARENA_SIZE);
	if (!arena)
		return false;
	/* Keep this order, so that a child forked meanwhile sees a consistent arena. */
	arena_next = NULL;
	atomic_signal_fence(memory_order_seq_cst);
	arena_end = arena + ARENA_SIZE;
	atomic_signal_fence(memory_order_seq_cst);
	arena_next = arena;
	return true;
}

const struct lttctf_condition_set *
lttctf_conditions_make(const struct lttctf_control *control, uint64_t state,
		       const struct lttctf_descriptor *event, uint32_t event_id,
		       const struct lttctf_filter_context *context)
{
	const struct lttctf_condition_set *equal = NULL;
	struct lttctf_condition_set *set;

	if (!make_room())
		return NULL;
	set = (void *)arena_next;
	/* A child forked from here on maps a new arena, since this one may hold half a set. */
	arena_next = NULL;
	atomic_signal_fence(memory_order_seq_cst);
	set->size = offsetof(struct lttctf_condition_set, items);
	set->event_id = event_id;
	if (!fill_set(set, control, state, event, context) || (equal = find_equal(set))) {
		memset(set, 0, set->size);
		atomic_signal_fence(memory_order_seq_cst);
		arena_next = (char *)set;
		return equal;
	}
	set->first_counter = counters_used;
	counters_used += set->count;
	set->next = all_sets;
	atomic_signal_fence(memory_order_seq_cst);
	all_sets = set;
	arena_next = (char *)set + set->size;
	return set;
}
