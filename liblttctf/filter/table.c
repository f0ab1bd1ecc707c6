/*
 * Most filters only compare a few integer fields with numbers. Each such comparison becomes a
 * range, and the logic that joins them becomes a truth table, so the stack machine need not run.
 */
#include "liblttctf/filter/filter.h"

/* What is known of a value on the machine's stack. */
struct term {
	enum { OTHER, NUMBER, FIELD, TRUTH } form;
	bool is_signed;
	uint8_t slot;
	uint64_t bits; /* a field's mask, or a truth's table */
	__int128_t number;
};

/* The rows of the table in which that range holds. */
static uint64_t column_of(size_t range)
{
	return UINT64_MAX / ((UINT64_C(1) << (1U << range)) + 1) << (1U << range);
}

static struct term term_of(const struct lttctf_bound_step *step)
{
	bool is_integer = lttctf_type_is_integer(step->type);
	struct term field = { FIELD, is_integer && (step->type & LTTCTF_INTEGER_SIGNED), step->slot,
			      .bits = UINT64_MAX };

	if (step->op == LTTCTF_OP_INTEGER)
		return (struct term){ NUMBER, .number = step->operand };
	if (step->op == LTTCTF_OP_NEGATIVE)
		return (struct term){ NUMBER, .number = -(__int128_t)step->operand };
	if ((step->op != LTTCTF_OP_LOAD && step->op != LTTCTF_OP_LOAD_ENUM) ||
	    (is_integer ? step->type & LTTCTF_INTEGER_NETWORK :
			  step->type != LTTCTF_TYPE_POINTER && step->type != LTTCTF_TYPE_BOOL))
		return (struct term){ .form = OTHER };
	if (!field.is_signed)
		field.bits >>= 64 - 8 * lttctf_element_bytes(step->type);
	return field;
}

static struct term compare(struct lttctf_bound_filter *filter, struct term field, uint8_t op,
			   __int128_t number)
{
	__int128_t low = field.is_signed ? INT64_MIN : 0;
	__int128_t high = field.is_signed ? INT64_MAX : (__int128_t)UINT64_MAX;
	__int128_t above = number + (op == LTTCTF_OP_GREATER);
	__int128_t below = number - (op == LTTCTF_OP_LESS);
	uint64_t holds = 0;

	if (op != LTTCTF_OP_LESS && op != LTTCTF_OP_AT_MOST && above > low)
		low = above;
	if (op != LTTCTF_OP_GREATER && op != LTTCTF_OP_AT_LEAST && below < high)
		high = below;
	if (low <= high) {
		if (filter->range_count == LTTCTF_MAX_RANGES)
			return (struct term){ .form = OTHER };
		filter->ranges[filter->range_count] =
			(struct lttctf_range){ field.slot, field.bits, low, high - low };
		holds = column_of(filter->range_count++);
	}
	return (struct term){ TRUTH, .bits = op == LTTCTF_OP_UNEQUAL ? ~holds : holds };
}

static struct term as_truth(struct lttctf_bound_filter *filter, struct term term)
{
	if (term.form == FIELD)
		return compare(filter, term, LTTCTF_OP_UNEQUAL, 0);
	return term.form == TRUTH ? term : (struct term){ .form = OTHER };
}

static struct term combine(struct lttctf_bound_filter *filter, uint8_t op, struct term left,
			   struct term right)
{
	bool is_field_and_number = left.form == FIELD && right.form == NUMBER;

	if (op >= LTTCTF_OP_EQUAL && is_field_and_number)
		return compare(filter, left, op, right.number);
	if (op == LTTCTF_OP_BIT_AND && is_field_and_number && right.number >= 0)
		return (struct term){ FIELD, false, left.slot,
				      .bits = left.bits & (uint64_t)right.number };
	if (op != LTTCTF_OP_AND && op != LTTCTF_OP_OR)
		return (struct term){ .form = OTHER };
	left = as_truth(filter, left);
	right = as_truth(filter, right);
	left.bits = op == LTTCTF_OP_AND ? left.bits & right.bits : left.bits | right.bits;
	return right.form == TRUTH ? left : right;
}

static struct term evaluate_steps(struct lttctf_bound_filter *filter)
{
	/* The process lock guards it, which spares the stack. */
	static struct term stack[LTTCTF_FILTER_MAX_DEPTH];
	size_t depth = 0;

	for (size_t at = 0; at < filter->step_count; at++) {
		const struct lttctf_bound_step *step = &filter->steps[at];

		if (step->op < LTTCTF_OP_MEMBER) {
			stack[depth++] = term_of(step);
		} else if (step->op == LTTCTF_OP_NOT && depth) {
			stack[depth - 1] = as_truth(filter, stack[depth - 1]);
			stack[depth - 1].bits ^= UINT64_MAX;
		} else if (step->op >= LTTCTF_OP_OR && depth > 1) {
			depth--;
			stack[depth - 1] =
				combine(filter, step->op, stack[depth - 1], stack[depth]);
		} else {
			return (struct term){ .form = OTHER };
		}
		if (step->text_length || stack[depth - 1].form == OTHER)
			return (struct term){ .form = OTHER };
	}
	return as_truth(filter, stack[0]);
}

void lttctf_filter_make_table(struct lttctf_bound_filter *filter)
{
	struct term result = filter->step_count ? evaluate_steps(filter) :
						  (struct term){ TRUTH, .bits = UINT64_MAX };

	filter->has_table = result.form == TRUTH;
	filter->table = result.bits;
}
