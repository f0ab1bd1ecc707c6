#include "tools/filter/match.h"

#include "tools/filter/comparison.h"

/* Each level of nesting can leave one operand waiting for each level of precedence. */
#define STACK_SIZE (4 * (FILTER_MAX_NESTING + 2))

struct operand {
	struct lttctf_operand plain; /* unknown for a structure or an array */
	struct ctf_value value; /* with no type unless it is a field's */
};

static void set_value(struct operand *operand, const struct ctf_value *value)
{
	struct lttctf_operand *plain = &operand->plain;

	lttctf_set_if_known(plain, -1);
	operand->value = value ? *value : (struct ctf_value){ 0 };
	if (!value)
		return;
	value = &operand->value;
	if (ctf_is_text(value->type)) {
		lttctf_set_text(plain, LTTCTF_STRING, value->bytes, ctf_value_text_length(value));
	} else if (value->type->kind == CTF_FLOAT) {
		lttctf_set_real(plain, ctf_value_double(value));
	} else if (ctf_integer_of(value->type) && ctf_number_size(value->type) <= 64) {
		lttctf_set_integer(plain, ctf_is_signed(value->type) ?
						  (__int128_t)(int64_t)value->bits :
						  value->bits);
		if (value->type->kind == CTF_ENUM) {
			plain->text = ctf_value_label(value) ?: "";
			plain->length = strlen(plain->text);
		}
	}
}

static const struct ctf_value *find_field(const char *name, const struct ctf_item *event,
					  const struct filter_span *span)
{
	const struct ctf_value *value = ctf_item_field(event, name);

	return value || !span ? value : ctf_value_member(&span->fields, name);
}

static void push(struct operand *operand, const struct filter_node *node,
		 const struct ctf_item *event, const struct filter_span *span)
{
	struct lttctf_operand *plain = &operand->plain;

	operand->value.type = NULL;
	switch (node->op) {
	case LTTCTF_OP_FIELD:
		return set_value(operand, find_field(node->text, event, span));
	case LTTCTF_OP_PID:
		return lttctf_set_if_known(plain, event->pid);
	case LTTCTF_OP_TID:
		return lttctf_set_if_known(plain, event->tid);
	case LTTCTF_OP_PROCNAME:
		return lttctf_set_text(plain,
				       event->procname.bytes ? LTTCTF_STRING : LTTCTF_UNKNOWN,
				       event->procname.bytes, event->procname.length);
	case LTTCTF_OP_DURATION:
		return lttctf_set_if_known(plain, span ? span->duration : -1);
	default:
		return filter_set_literal(plain, node);
	}
}

static void replace(struct operand *operand, const struct filter_node *node)
{
	const struct ctf_value *value = &operand->value;
	struct ctf_value element;

	if (node->op == LTTCTF_OP_NOT) {
		lttctf_negate(&operand->plain);
		operand->value.type = NULL;
	} else if (node->op == LTTCTF_OP_MEMBER) {
		set_value(operand, ctf_value_member(value, node->text));
	} else if (!value->type || value->type->kind != CTF_ARRAY ||
		   node->magnitude >= value->count) {
		set_value(operand, NULL);
	} else {
		element = ctf_value_element(value, node->magnitude);
		set_value(operand, &element);
	}
}

bool filter_matches(const struct filter *filter, const struct ctf_item *event,
		    const struct filter_span *span)
{
	struct operand stack[STACK_SIZE];
	size_t depth = 0;

	for (size_t i = 0; i < filter->count; i++) {
		const struct filter_node *node = &filter->nodes[i];

		if (node->op < LTTCTF_OP_MEMBER) {
			push(&stack[depth++], node, event, span);
		} else if (node->op < LTTCTF_OP_OR && depth) {
			replace(&stack[depth - 1], node);
		} else if (depth > 1) {
			depth--;
			lttctf_combine(node->op, &stack[depth - 1].plain, &stack[depth].plain);
			stack[depth - 1].value.type = NULL;
		}
	}
	return !depth || lttctf_truth(&stack[0].plain) == 1;
}
