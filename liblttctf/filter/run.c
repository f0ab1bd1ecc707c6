#include "liblttctf/filter/filter.h"
#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/filter-operand.h"
#include "liblttctf/shared/layout.h"

static void set_string(struct lttctf_operand *operand, const char *text, uint64_t bound)
{
	size_t max_length = bound < LTTCTF_MAX_RECORD_SIZE ? bound : LTTCTF_MAX_RECORD_SIZE;

	lttctf_set_text(operand, LTTCTF_STRING, text, strnlen(text, max_length));
}

/* Converts the bits to the value that a reader would find in the trace. */
static void set_bits(struct lttctf_operand *operand, uint64_t bits, uint8_t type, uint64_t bound)
{
	unsigned int unused = 64 - 8 * lttctf_element_bytes(type);
	union {
		uint64_t bits;
		double wide;
		float narrow;
	} real = { bits };

	if (lttctf_type_is_integer(type)) {
		bits = type & LTTCTF_INTEGER_NETWORK ? __builtin_bswap64(bits) : bits << unused;
		lttctf_set_integer(operand, type & LTTCTF_INTEGER_SIGNED ?
						    (__int128_t)((int64_t)bits >> unused) :
						    bits >> unused);
	} else if (type == LTTCTF_TYPE_STRING) {
		set_string(operand, bits ? (const char *)bits : "(null)",
			   bits ? bound : sizeof("(null)"));
	} else if (type == LTTCTF_TYPE_FLOAT || type == LTTCTF_TYPE_DOUBLE) {
		lttctf_set_real(operand, type == LTTCTF_TYPE_FLOAT ? real.narrow : real.wide);
	} else {
		lttctf_set_integer(operand, bits << unused >> unused);
	}
}

static void load_enum(struct lttctf_operand *operand, const struct lttctf_bound_step *step,
		      const char *event, uint64_t bits)
{
	const char *at = event + (uint32_t)step->operand;
	struct lttctf_row label;

	set_bits(operand, bits, step->type, 0);
	operand->text = "";
	for (uint64_t count = step->operand >> 32; count && !*operand->text; count--) {
		at = lttctf_row_read(at, &label);
		if (bits - label.low <= label.high - label.low)
			operand->text = label.text;
	}
	operand->length = strlen(operand->text);
}

/* lttctf_size_list() marks a bad count so. Such a list's address may not be readable. */
static bool has_bad_count(const uint64_t *list)
{
	return list[1] == UINT64_MAX;
}

static void load_text(struct lttctf_operand *operand, uint8_t element, const uint64_t *list)
{
	if (has_bad_count(list))
		lttctf_set_if_known(operand, -1);
	else if (element == LTTCTF_RAW_BYTE && list[0])
		lttctf_set_text(operand, LTTCTF_STRING, (const char *)list[0], list[1]);
	else
		set_string(operand, list[0] ? (const char *)list[0] : "", list[1]);
}

static void load_element(struct lttctf_operand *operand, const struct lttctf_bound_step *step,
			 const uint64_t *list)
{
	size_t size = lttctf_element_bytes(step->type);
	uint64_t bits = 0;

	if (has_bad_count(list) || step->operand >= list[1] / size) {
		lttctf_set_if_known(operand, -1);
		return;
	}
	if (list[0])
		memcpy(&bits, (const char *)list[0] + step->operand * size, size);
	set_bits(operand, bits, step->type, UINT64_MAX);
}

static const struct lttctf_filter_context *context_of(const struct lttctf_bound_step *step)
{
	return (const void *)step->operand;
}

static void push(struct lttctf_operand *operand, const struct lttctf_bound_step *step,
		 const void *event, const uint64_t *slots)
{
	const uint64_t *slot = &slots[step->slot];

	switch (step->op) {
	case LTTCTF_OP_INTEGER:
		return lttctf_set_integer(operand, step->operand);
	case LTTCTF_OP_NEGATIVE:
		return lttctf_set_integer(operand, -(__int128_t)step->operand);
	case LTTCTF_OP_REAL:
		return set_bits(operand, step->operand, LTTCTF_TYPE_DOUBLE, 0);
	case LTTCTF_OP_GLOB:
		return lttctf_set_text(operand, LTTCTF_GLOB, (const char *)(step + 1),
				       step->text_length);
	case LTTCTF_OP_PID:
	case LTTCTF_OP_TID:
		return lttctf_set_if_known(operand, context_of(step)->get_id(step->op));
	case LTTCTF_OP_PROCNAME:
		return set_string(operand, context_of(step)->program, LTTCTF_NAME_SIZE);
	case LTTCTF_OP_LOAD:
		return set_bits(operand, slot[0], step->type,
				step->type == LTTCTF_TYPE_STRING ? slot[1] : 0);
	case LTTCTF_OP_LOAD_ENUM:
		return load_enum(operand, step, event, slot[0]);
	case LTTCTF_OP_LOAD_TEXT:
		return load_text(operand, step->type, slot);
	case LTTCTF_OP_LOAD_ELEMENT:
		return load_element(operand, step, slot);
	case LTTCTF_OP_LOAD_LENGTH:
		return lttctf_set_integer(operand, slot[1] / lttctf_element_bytes(step->type));
	default:
		return lttctf_set_if_known(operand, -1);
	}
}

static void apply_unary(struct lttctf_operand *operand, const struct lttctf_bound_step *step,
			const uint64_t *slots)
{
	if (step->op == LTTCTF_OP_NOT)
		lttctf_negate(operand);
	else if (step->op != LTTCTF_OP_REQUIRE || slots[step->slot] != step->operand)
		lttctf_set_if_known(operand, -1);
}

/* Binding has checked the depth of the stack. */
bool lttctf_filter_run(const struct lttctf_bound_filter *filter,
		       const struct lttctf_descriptor *event, const uint64_t *slots)
{
	struct lttctf_operand stack[LTTCTF_FILTER_MAX_DEPTH];
	size_t depth = 0;

	for (size_t at = 0; at < filter->step_count;) {
		const struct lttctf_bound_step *step = &filter->steps[at];

		if (step->op < LTTCTF_OP_MEMBER) {
			push(&stack[depth++], step, event, slots);
		} else if (step->op < LTTCTF_OP_OR && depth) {
			apply_unary(&stack[depth - 1], step, slots);
		} else if (depth > 1) {
			depth--;
			lttctf_combine(step->op, &stack[depth - 1], &stack[depth]);
		}
		at += 1 + lttctf_steps_for_text(step->text_length);
	}
	return depth && lttctf_truth(stack) == 1;
}
