#include "tools/filter/match.h"

#include "liblttctf/shared/filter-operand.h"
#include "tools/common/nearest.h"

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

static void push(struct operand *operand, const struct filter_node *node,
		 const struct ctf_item *event)
{
	struct lttctf_operand *plain = &operand->plain;

	operand->value.type = NULL;
	switch (node->op) {
	case LTTCTF_OP_INTEGER:
		return lttctf_set_integer(plain, node->is_negative ? -(__int128_t)node->magnitude :
								     node->magnitude);
	case LTTCTF_OP_REAL:
		return lttctf_set_real(plain, node->real);
	case LTTCTF_OP_GLOB:
		return lttctf_set_text(plain, LTTCTF_GLOB, node->text, strlen(node->text));
	case LTTCTF_OP_PID:
		return lttctf_set_if_known(plain, event->pid);
	case LTTCTF_OP_TID:
		return lttctf_set_if_known(plain, event->tid);
	case LTTCTF_OP_PROCNAME:
		return lttctf_set_text(plain,
				       event->procname.bytes ? LTTCTF_STRING : LTTCTF_UNKNOWN,
				       event->procname.bytes, event->procname.length);
	default:
		return set_value(operand, ctf_item_field(event, node->text));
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

bool filter_matches(const struct filter *filter, const struct ctf_item *event)
{
	struct operand stack[STACK_SIZE];
	size_t depth = 0;

	for (size_t i = 0; i < filter->count; i++) {
		const struct filter_node *node = &filter->nodes[i];

		if (node->op < LTTCTF_OP_MEMBER) {
			push(&stack[depth++], node, event);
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

/* Follows the members and elements after `node`, as far as the filter has any. */
static bool has_path(const struct filter_node *node, const struct filter_node *end,
		     const struct ctf_type *type)
{
	do {
		bool is_compound = type && (type->kind == CTF_STRUCT || type->kind == CTF_VARIANT);
		int index = is_compound && node->text ? ctf_field_index(type, node->text) : -1;

		if (node->op == LTTCTF_OP_ELEMENT && type && type->kind == CTF_ARRAY)
			type = type->array.element;
		else if (index >= 0)
			type = type->compound.fields[index].type;
		else
			return false;
	} while (++node < end && (node->op == LTTCTF_OP_MEMBER || node->op == LTTCTF_OP_ELEMENT));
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

static const char *unknown_field(const struct filter *filter, const struct ctf_trace_set *set)
{
	for (size_t i = 0; i < filter->count; i++) {
		const struct filter_node *node = &filter->nodes[i];
		bool is_known = node->op != LTTCTF_OP_FIELD;

		for (size_t j = 0; !is_known && j < set->count; j++)
			is_known = has_field(node, filter->nodes + filter->count,
					     set->traces[j]->metadata);
		if (!is_known)
			return node->text;
	}
	return NULL;
}

static void consider_fields(struct nearest *nearest, const char *typed,
			    const struct ctf_type *scope)
{
	for (size_t i = 0; scope && i < scope->compound.count; i++)
		nearest_consider(nearest, typed, scope->compound.fields[i].name);
}

static void consider_scopes(struct nearest *nearest, const char *typed,
			    const struct ctf_metadata *metadata)
{
	for (size_t i = 0; i < metadata->event_count; i++) {
		consider_fields(nearest, typed, metadata->events[i].class.fields);
		consider_fields(nearest, typed, metadata->events[i].class.context);
	}
	for (size_t i = 0; i < metadata->stream_count; i++) {
		consider_fields(nearest, typed, metadata->streams[i].class.event_context);
		consider_fields(nearest, typed, metadata->streams[i].class.packet_context);
	}
}

char *filter_field_problem(const struct filter *filter, const struct ctf_trace_set *set,
			   const char *advice)
{
	const char *field = unknown_field(filter, set);
	struct nearest nearest = { 0 };
	char *message;

	if (!field)
		return NULL;
	for (size_t i = 0; i < set->count; i++) {
		if (set->traces[i]->metadata && !set->traces[i]->model)
			consider_scopes(&nearest, field, set->traces[i]->metadata);
	}
	/* The name may be right and a member after it wrong, and any one letter is near another. */
	if (nearest.name && (strcmp(nearest.name, field) == 0 || nearest.distance >= strlen(field)))
		nearest_free(&nearest);
	message = nearest_message(
		&nearest, xformat("no event has the field \"%s\" as the filter uses it", field),
		advice);
	nearest_free(&nearest);
	return message;
}
