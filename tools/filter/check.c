#include "tools/filter/check.h"

#include "tools/common/message.h"
#include "tools/common/nearest.h"

typedef bool type_test(const struct ctf_type *type, const void *context);

/* A field, with its members and elements, against a single node. */
struct comparison {
	const struct filter_node *field;
	const struct filter_node *field_end;
	struct filter_node *other;
	bool field_is_left;
	enum lttctf_filter_op op;
};

static bool is_path_step(const struct filter_node *node)
{
	return node->op == LTTCTF_OP_MEMBER || node->op == LTTCTF_OP_ELEMENT;
}

/* Follows the members and elements after `node`, as far as the filter has any. */
static const struct ctf_type *type_at(const struct filter_node *node, const struct filter_node *end,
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
			return NULL;
	} while (++node < end && is_path_step(node));
	return type;
}

/* Whether some event has the field, with a type that passes the test. The test may be NULL. */
static bool any_field(const struct filter_node *node, const struct filter_node *end,
		      const struct ctf_trace_set *set, type_test *test, const void *context)
{
	for (size_t i = 0; i < set->count; i++) {
		const struct ctf_metadata *metadata = set->traces[i]->metadata;

		for (size_t j = 0; metadata && j < metadata->event_count; j++) {
			const struct ctf_event_class *event = &metadata->events[j].class;
			const struct ctf_stream_class *stream =
				&ctf_metadata_stream(metadata, event->stream_id)->class;
			const struct ctf_type *scopes[] = { event->fields, event->context,
							    stream->event_context,
							    stream->packet_context };

			for (size_t k = 0; k < ARRAY_SIZE(scopes); k++) {
				const struct ctf_type *type = type_at(node, end, scopes[k]);

				if (type && (!test || test(type, context)))
					return true;
			}
		}
	}
	return false;
}

static bool is_field(const char *name, const struct ctf_trace_set *set)
{
	const struct filter_node node = { LTTCTF_OP_FIELD, .text = (char *)name };

	return any_field(&node, &node + 1, set, NULL, NULL);
}

static bool has_label(const struct ctf_type *type, const void *label)
{
	for (size_t i = 0; type->kind == CTF_ENUM && i < type->enumeration.count; i++) {
		if (strcmp(type->enumeration.mappings[i].label, label) == 0)
			return true;
	}
	return false;
}

/* Returns false unless the node is such a comparison, with a field on that side. */
static bool split(struct filter_node *node, bool field_is_left, struct comparison *comparison)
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

static void resolve_label(const struct comparison *comparison, const struct ctf_trace_set *set)
{
	struct filter_node *node = comparison->other;
	char *name = node->op == LTTCTF_OP_FIELD ? node->text : node->source;

	if (name && !is_field(name, set) &&
	    any_field(comparison->field, comparison->field_end, set, has_label, name))
		*node = (struct filter_node){ LTTCTF_OP_GLOB, .text = name };
}

void filter_resolve_names(struct filter *filter, const struct ctf_trace_set *set)
{
	struct comparison comparison;

	for (size_t i = 0; i < filter->count; i++) {
		struct filter_node *node = &filter->nodes[i];

		if (node->op == LTTCTF_OP_INTEGER && node->source && is_field(node->source, set))
			*node = (struct filter_node){ LTTCTF_OP_FIELD, .text = node->source };
		for (int side = 0; side < 2; side++) {
			if (split(node, side, &comparison))
				resolve_label(&comparison, set);
		}
	}
}

static const char *unknown_field(const struct filter *filter, const struct ctf_trace_set *set)
{
	for (size_t i = 0; i < filter->count; i++) {
		const struct filter_node *node = &filter->nodes[i];

		if (node->op == LTTCTF_OP_FIELD &&
		    !any_field(node, filter->nodes + filter->count, set, NULL, NULL))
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

static bool can_hold(const struct ctf_type *type, const void *context)
{
	const struct comparison *comparison = context;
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

static bool is_of_kind(const struct ctf_type *type, const void *kind)
{
	return (ctf_is_text(type) ? CTF_STRING : type->kind) == *(const enum ctf_kind *)kind;
}

static bool can_be(enum ctf_kind kind, const struct comparison *comparison,
		   const struct ctf_trace_set *set)
{
	return any_field(comparison->field, comparison->field_end, set, is_of_kind, &kind);
}

static const char *reason_for(const struct comparison *comparison, const struct ctf_trace_set *set)
{
	if (can_be(CTF_STRING, comparison, set))
		return "the field is text, so compare it with a string in quotes";
	if (comparison->other->op == LTTCTF_OP_GLOB)
		return can_be(CTF_ENUM, comparison, set) ?
			       "the field has no such label" :
			       "the field is not text; write a number, or a name such as ENOENT without quotes";
	if (comparison->op == LTTCTF_OP_BIT_AND && !comparison->other->magnitude)
		return "that mask is 0";
	return "the field's type has no such value";
}

void filter_say_impossible(const struct filter *filter, const struct ctf_trace_set *set)
{
	struct comparison comparison;

	for (size_t i = 0; i < filter->count; i++) {
		for (int side = 0; side < 2; side++) {
			if (split(&filter->nodes[i], side, &comparison) &&
			    comparison.other->op != LTTCTF_OP_FIELD &&
			    !any_field(comparison.field, comparison.field_end, set, can_hold,
				       &comparison))
				say("`%s` can never hold: %s", filter->nodes[i].source,
				    reason_for(&comparison, set));
		}
	}
}
