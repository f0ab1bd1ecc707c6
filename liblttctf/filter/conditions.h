/*
 * The set of conditions on one site's events: filters, sampling and triggers. A set never changes
 * and is never freed, so any thread may use one at any time. Equal sets are made only once.
 */
#ifndef LTTCTF_FILTER_CONDITIONS_H
#define LTTCTF_FILTER_CONDITIONS_H

#include "liblttctf/filter/filter.h"
#include "liblttctf/shared/layout.h"

struct lttctf_condition {
	uint32_t size; /* the distance to the next condition */
	uint32_t state_bits; /* the bits of the site's state that it turns on if it holds */
	uint32_t sample_period;
	bool is_trigger;
	bool fires_while_open;
	uint64_t longer_than_ns;
	struct lttctf_bound_filter filter;
};

struct lttctf_condition_set {
	const struct lttctf_condition_set *next;
	uint32_t first_counter; /* an index into a thread's samples_to_skip */
	/* Two sets are equal if their bytes are equal from here on. */
	uint32_t size;
	uint32_t event_id;
	uint32_t unconditional; /* the bits of the state that need no condition */
	uint32_t count;
	bool has_timed_trigger;
	bool table_decides; /* no session wants an event that the one truth table rejects */
	_Alignas(struct lttctf_condition) char items[];
};

static inline const struct lttctf_condition *
lttctf_first_condition(const struct lttctf_condition_set *set)
{
	return (const void *)set->items;
}

static inline const struct lttctf_condition *
lttctf_next_condition(const struct lttctf_condition *condition)
{
	return (const void *)((const char *)condition + condition->size);
}

#define LTTCTF_FOR_EACH_CONDITION(condition, index, set)                             \
	for (const struct lttctf_condition *condition = lttctf_first_condition(set); \
	     (index) < (set)->count; (condition) = lttctf_next_condition(condition), (index)++)

/*
 * Needs the process lock. Returns NULL if there is no memory, if this runtime cannot run a filter,
 * or if the rules are no longer of the state's generation.
 */
const struct lttctf_condition_set *
lttctf_conditions_make(const struct lttctf_control *control, uint64_t state,
		       const struct lttctf_descriptor *event, uint32_t event_id,
		       const struct lttctf_filter_context *context);

#endif
