#include "tools/filter/match.h"

#include "liblttctf/glob.h"

/* Each level of nesting can leave one operand waiting for each level of precedence. */
#define STACK_SIZE (4 * (FILTER_MAX_NESTING + 2))

enum sort { UNKNOWN, INTEGER, REAL, TEXT, GLOB, COMPOUND };

struct operand {
	enum sort sort;
	__int128_t integer;
	double real;
	struct ctf_text text; /* also an enumeration's label */
	struct ctf_value value;
};

static struct operand integer(__int128_t number)
{
	return (struct operand){ INTEGER, .integer = number };
}

static struct operand from_id(int64_t id)
{
	return (struct operand){ id < 0 ? UNKNOWN : INTEGER, .integer = id };
}

static struct operand from_value(const struct ctf_value *value)
{
	struct operand operand = { .sort = UNKNOWN };

	if (!value)
		return operand;
	operand.value = *value;
	if (ctf_is_text(value->type)) {
		operand.sort = TEXT;
		operand.text = (struct ctf_text){ value->bytes, ctf_value_text_length(value) };
	} else if (value->type->kind == CTF_FLOAT) {
		operand.sort = REAL;
		operand.real = ctf_value_double(value);
	} else if (!ctf_integer_of(value->type)) {
		operand.sort = COMPOUND;
	} else if (ctf_number_size(value->type) <= 64) {
		operand.sort = INTEGER;
		operand.integer =
			ctf_is_signed(value->type) ? (__int128_t)(int64_t)value->bits : value->bits;
		if (value->type->kind == CTF_ENUM) {
			operand.text.bytes = ctf_value_label(value) ?: "";
			operand.text.length = strlen(operand.text.bytes);
		}
	}
	return operand;
}

static struct operand push(const struct filter_node *node, const struct ctf_item *event)
{
	switch (node->op) {
	case FILTER_INTEGER:
		return integer(node->is_negative ? -(__int128_t)node->magnitude : node->magnitude);
	case FILTER_REAL:
		return (struct operand){ REAL, .real = node->real };
	case FILTER_GLOB:
		return (struct operand){ GLOB, .text = { node->text, strlen(node->text) } };
	case FILTER_PID:
		return from_id(event->pid);
	case FILTER_TID:
		return from_id(event->tid);
	case FILTER_PROCNAME:
		return (struct operand){ event->procname.bytes ? TEXT : UNKNOWN,
					 .text = event->procname };
	default:
		return from_value(ctf_item_field(event, node->text));
	}
}

/* 1, 0, or -1 for unknown. */
static int truth(const struct operand *operand)
{
	if (operand->sort == TEXT)
		return operand->text.length != 0;
	if (operand->sort == REAL)
		return operand->real != 0;
	return operand->sort == INTEGER ? operand->integer != 0 : -1;
}

static struct operand replace(const struct filter_node *node, const struct operand *operand)
{
	const struct ctf_value *value = &operand->value;
	struct ctf_value element;

	if (node->op == FILTER_NOT)
		return from_id(truth(operand) < 0 ? -1 : !truth(operand));
	if (node->op == FILTER_MEMBER)
		return from_value(ctf_value_member(value, node->text));
	if (!value->type || value->type->kind != CTF_ARRAY || node->magnitude >= value->count)
		return from_value(NULL);
	element = ctf_value_element(value, node->magnitude);
	return from_value(&element);
}

static int texts_are_equal(const struct operand *one, const struct operand *other)
{
	if (!one->text.bytes || !other->text.bytes)
		return -1;
	if (one->sort == GLOB)
		return lttctf_glob_match(one->text.bytes, one->text.length, other->text.bytes,
					 other->text.length);
	if (other->sort == GLOB)
		return texts_are_equal(other, one);
	return one->text.length == other->text.length &&
	       memcmp(one->text.bytes, other->text.bytes, one->text.length) == 0;
}

static double as_real(const struct operand *operand)
{
	return operand->sort == REAL ? operand->real : (double)operand->integer;
}

static int compare(enum filter_op op, const struct operand *left, const struct operand *right)
{
	bool is_exact = left->sort == INTEGER && right->sort == INTEGER;
	bool is_less = is_exact ? left->integer < right->integer : as_real(left) < as_real(right);
	bool is_greater =
		is_exact ? left->integer > right->integer : as_real(left) > as_real(right);
	int is_equal = is_exact ? left->integer == right->integer : as_real(left) == as_real(right);

	if (left->sort == UNKNOWN || right->sort == UNKNOWN)
		return -1;
	if (left->sort > REAL || right->sort > REAL)
		is_equal = op <= FILTER_UNEQUAL ? texts_are_equal(left, right) : -1;
	if (is_equal < 0 || op == FILTER_EQUAL)
		return is_equal;
	if (op == FILTER_UNEQUAL)
		return !is_equal;
	return (op <= FILTER_AT_MOST ? is_less : is_greater) ||
	       (is_equal && (op == FILTER_AT_MOST || op == FILTER_AT_LEAST));
}

static struct operand combine(enum filter_op op, const struct operand *left,
			      const struct operand *right)
{
	int decisive = op == FILTER_OR;

	if (op == FILTER_BIT_AND)
		return left->sort == INTEGER && right->sort == INTEGER ?
			       integer(left->integer & right->integer) :
			       from_value(NULL);
	if (op > FILTER_AND)
		return from_id(compare(op, left, right));
	if (truth(left) == decisive || truth(right) == decisive)
		return integer(decisive);
	return from_id(truth(left) < 0 || truth(right) < 0 ? -1 : !decisive);
}

bool filter_matches(const struct filter *filter, const struct ctf_item *event)
{
	struct operand stack[STACK_SIZE];
	size_t depth = 0;

	for (size_t i = 0; i < filter->count; i++) {
		const struct filter_node *node = &filter->nodes[i];

		if (node->op < FILTER_MEMBER) {
			stack[depth++] = push(node, event);
		} else if (node->op < FILTER_OR && depth) {
			stack[depth - 1] = replace(node, &stack[depth - 1]);
		} else if (depth > 1) {
			depth--;
			stack[depth - 1] = combine(node->op, &stack[depth - 1], &stack[depth]);
		}
	}
	return !depth || truth(stack) == 1;
}

/* Follows the members and elements after `node`, as far as the filter has any. */
static bool has_path(const struct filter_node *node, const struct filter_node *end,
		     const struct ctf_type *type)
{
	do {
		bool is_compound = type && (type->kind == CTF_STRUCT || type->kind == CTF_VARIANT);
		int index = is_compound && node->text ? ctf_field_index(type, node->text) : -1;

		if (node->op == FILTER_ELEMENT && type && type->kind == CTF_ARRAY)
			type = type->array.element;
		else if (index >= 0)
			type = type->compound.fields[index].type;
		else
			return false;
	} while (++node < end && (node->op == FILTER_MEMBER || node->op == FILTER_ELEMENT));
	return true;
}

static bool has_field(const struct filter_node *node, const struct filter_node *end,
		      const struct ctf_metadata *metadata)
{
	for (size_t i = 0; metadata && i < metadata->event_count; i++) {
		const struct ctf_event_class *event = &metadata->events[i].class;
		const struct ctf_stream_class *stream =
			&ctf_metadata_stream(metadata, event->stream_id)->class;

		if (has_path(node, end, event->fields) || has_path(node, end, event->context) ||
		    has_path(node, end, stream->event_context) ||
		    has_path(node, end, stream->packet_context))
			return true;
	}
	return false;
}

const char *filter_unknown_field(const struct filter *filter, const struct ctf_trace_set *set)
{
	for (size_t i = 0; i < filter->count; i++) {
		const struct filter_node *node = &filter->nodes[i];
		bool is_known = node->op != FILTER_FIELD;

		for (size_t j = 0; !is_known && j < set->count; j++)
			is_known = has_field(node, filter->nodes + filter->count,
					     set->traces[j]->metadata);
		if (!is_known)
			return node->text;
	}
	return NULL;
}
