/*
 * Filters inside a traced program. The control file's code (filter-code.h) is bound once to the
 * fields of one event, and then runs on that event's slots.
 */
#ifndef LTTCTF_FILTER_FILTER_H
#define LTTCTF_FILTER_FILTER_H

#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/filter-code.h"

/* Steps that binding makes, in place of those that name a field. */
enum {
	LTTCTF_OP_UNKNOWN = 16,
	LTTCTF_OP_LOAD, /* the slot holds a value of the type */
	LTTCTF_OP_LOAD_ENUM, /* the operand has its labels' offset, and above that their count */
	LTTCTF_OP_LOAD_TEXT,
	LTTCTF_OP_LOAD_ELEMENT, /* the operand is its index */
	LTTCTF_OP_LOAD_LENGTH,
	LTTCTF_OP_REQUIRE = 48, /* the value is unknown unless the slot holds the operand */
};

/* Followed by its text, which is padded to a whole number of steps. */
struct lttctf_bound_step {
	uint8_t op;
	uint8_t slot;
	uint8_t type;
	uint8_t reserved;
	uint32_t text_length;
	uint64_t operand;
};

static inline size_t lttctf_steps_for_text(size_t length)
{
	return (length + sizeof(struct lttctf_bound_step) - 1) / sizeof(struct lttctf_bound_step);
}

/* Holds if (slots[slot] & mask) - low <= span. */
struct lttctf_range {
	uint64_t slot;
	uint64_t mask;
	uint64_t low;
	uint64_t span;
};

#define LTTCTF_MAX_RANGES 6

struct lttctf_bound_filter {
	uint32_t step_count;
	uint16_t range_count;
	bool has_table; /* if so, the table gives the same result as the steps */
	bool reads_fields;
	uint64_t table; /* a bit for each combination of the ranges that hold */
	struct lttctf_range ranges[LTTCTF_MAX_RANGES];
	struct lttctf_bound_step steps[];
};

/* Gives $pid, $tid and $procname. Binding makes its address the operand of those steps. */
struct lttctf_filter_context {
	int64_t (*get_id)(uint8_t op); /* for LTTCTF_OP_PID and LTTCTF_OP_TID; -1 if unknown */
	const char *program;
};

/*
 * Needs the process lock. Fails if the code is invalid, or needs more than `max_steps`. `filter`
 * must be zeroed.
 */
bool lttctf_filter_bind(struct lttctf_bound_filter *filter, size_t max_steps, const char *code,
			size_t size, const struct lttctf_descriptor *event,
			const struct lttctf_filter_context *context);

/* Turns the steps into a truth table, if that is possible. It is the last part of binding. */
void lttctf_filter_make_table(struct lttctf_bound_filter *filter);

bool lttctf_filter_run(const struct lttctf_bound_filter *filter,
		       const struct lttctf_descriptor *event, const uint64_t *slots);

static inline bool lttctf_filter_look_up(const struct lttctf_bound_filter *filter,
					 const uint64_t *slots)
{
	unsigned int row = 0;

	for (size_t i = filter->range_count; i-- > 0;) {
		const struct lttctf_range *range = &filter->ranges[i];

		row = 2 * row + ((slots[range->slot] & range->mask) - range->low <= range->span);
	}
	return filter->table >> row & 1;
}

static inline bool lttctf_filter_holds(const struct lttctf_bound_filter *filter,
				       const struct lttctf_descriptor *event, const uint64_t *slots)
{
	return filter->has_table ? lttctf_filter_look_up(filter, slots) :
				   lttctf_filter_run(filter, event, slots);
}

#endif
