#include "tools/filter/comparison.h"

#include "tools/common/alloc.h"

static bool is_path_step(const struct filter_node *node)
{
	return node->op == LTTCTF_OP_MEMBER || node->op == LTTCTF_OP_ELEMENT;
}

const struct ctf_type *filter_field_type(const struct filter_node *node,
					 const struct filter_node *end,
					 const struct ctf_type *scope)
{
	const struct ctf_type *type = scope;

	do {
		bool is_compound = type && (type->kind == CTF_STRUCT || type->kind == CTF_VARIANT);
		int index = is_compound && node->text ? ctf_field_index(type, node->text) : -1;

		if (node->op == LTTCTF_OP_ELEMENT && type && type->kind == CTF_ARRAY)
			type = type->array.element;
		else if (index >= 0)
			type = type->compound.fields[index].type;
		else
			return NULL;
		while (type->is_optional)
			type = type->compound.fields[0].type;
	} while (++node < end && is_path_step(node));
	return type;
}

bool comparison_split(struct filter_node *node, bool field_is_left, struct comparison *comparison)
{
	struct filter_node *field;

	/* The right operand ends just before the node, and the left one just before that begins. */
	if (node->op < LTTCTF_OP_BIT_AND || (field_is_left && node[-1].op > LTTCTF_OP_FIELD))
		return false;
	for (field = node - 1 - field_is_left; is_path_step(field);)
		field--;
	if (field->op != LTTCTF_OP_FIELD)
		return false;
	*comparison = (struct comparison){ field, node - field_is_left,
					   field_is_left ? node - 1 : field - 1, field_is_left,
					   node->op };
	return comparison->other->op <= LTTCTF_OP_FIELD;
}

bool comparison_with_literal(struct filter_node *node, struct comparison *comparison)
{
	return (comparison_split(node, true, comparison) ||
		comparison_split(node, false, comparison)) &&
	       comparison->other->op != LTTCTF_OP_FIELD;
}

static bool holds_for(const struct comparison *comparison, struct lttctf_operand value)
{
	struct lttctf_operand operands[2];

	operands[!comparison->field_is_left] = value;
	filter_set_literal(&operands[comparison->field_is_left], comparison->other);
	lttctf_combine(comparison->op, &operands[0], &operands[1]);
	return lttctf_truth(&operands[0]) == 1;
}

/* If any integer of the type will do, then so will its lowest, its highest or the literal. */
static bool integer_can_hold(const struct ctf_type *type, const struct comparison *comparison)
{
	__int128_t count = (__int128_t)1 << ctf_number_size(type);
	__int128_t lowest = ctf_is_signed(type) ? -count / 2 : 0;
	__int128_t values[] = { lowest, lowest + count - 1, 0 };
	struct lttctf_operand value = { 0 };

	filter_set_literal(&value, comparison->other);
	if (value.kind == LTTCTF_INTEGER)
		values[2] = value.integer;
	else if (value.kind == LTTCTF_REAL && value.real > -0x1p65 && value.real < 0x1p65)
		values[2] = (__int128_t)value.real;
	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		lttctf_set_integer(&value, values[i]);
		if (values[i] >= values[0] && values[i] <= values[1] &&
		    holds_for(comparison, value))
			return true;
	}
	return false;
}

static bool can_hold(const struct ctf_type *type, const struct comparison *comparison)
{
	bool is_glob = comparison->other->op == LTTCTF_OP_GLOB;
	struct lttctf_operand label = { 0 };

	if (ctf_is_text(type) || type->kind == CTF_FLOAT)
		return is_glob == ctf_is_text(type) && comparison->op != LTTCTF_OP_BIT_AND;
	if (!ctf_integer_of(type) || ctf_number_size(type) > 64)
		return false;
	/* A value that has no label is compared as the empty string. */
	for (size_t i = 0; is_glob && type->kind == CTF_ENUM && i <= type->enumeration.count; i++) {
		const char *text = i ? type->enumeration.mappings[i - 1].label : "";

		lttctf_set_text(&label, LTTCTF_STRING, text, strlen(text));
		if (holds_for(comparison, label))
			return true;
	}
	return integer_can_hold(type, comparison);
}

const char *comparison_problem(const struct comparison *comparison, const struct ctf_type *type)
{
	if (comparison->op == LTTCTF_OP_EQUAL && strcmp(comparison->field->text, "errno") == 0 &&
	    comparison->other->source && comparison->other->is_negative)
		return "that is not a value of errno; compare it with ret";
	if (can_hold(type, comparison))
		return NULL;
	if (ctf_is_text(type))
		return "the field is text, so compare it with a string in quotes";
	if (comparison->other->op == LTTCTF_OP_GLOB && type->kind == CTF_ENUM)
		return "the field has no such label";
	if (comparison->other->op == LTTCTF_OP_GLOB)
		return "the field is not text; write a number, or a name such as ENOENT without quotes";
	if (comparison->op == LTTCTF_OP_BIT_AND && !comparison->other->magnitude)
		return "that mask is 0";
	return "the field's type has no such value";
}
