#include "tools/convert/translate.h"

#include "tools/convert/tags.h"
#include "tools/ctf/ctf2/field-class.h"
#include "tools/ctf/model/value.h"
#include "tools/ctf/tsdl/field-names.h"

/* One use of a type. A plan has a step for each, and its registers tell what refers to what. */
struct node {
	const struct node *outer;
	const struct ctf_field *field; /* NULL for an element, or a whole scope */
	struct ctf_type *type;
	enum ctf_scope scope;
	bool is_open; /* its members are being translated */
};

struct translator {
	struct arena *arena;
	bool to_ctf2;
	const struct ctf_step *steps;
	enum ctf_scope scope;
	struct node **targets; /* by register */
	const char *problem;
};

static struct ctf_type *translate(struct translator *translator, const struct node *outer,
				  const struct ctf_field *field, uint32_t at);

static const char *join(struct arena *arena, const char *one, const char *other)
{
	char *text = arena_alloc(arena, strlen(one) + strlen(other) + 1);

	stpcpy(stpcpy(text, one), other);
	return text;
}

static const char *path_from(struct arena *arena, const struct node *start, const struct node *node)
{
	const char *path = node->field ? node->field->spelling : "";

	while ((node = node->outer) != start) {
		if (node->field)
			path = join(arena, node->field->spelling, join(arena, ".", path));
	}
	return path;
}

/* TSDL looks for the first name in the nearest structure that has it. */
static bool is_hidden(const struct node *node, const struct node *start, const char *path)
{
	for (; node != start; node = node->outer) {
		if (node->type->kind == CTF_STRUCT &&
		    ctf_field_index_as_spelled(node->type, path, strcspn(path, ".")) >= 0)
			return true;
	}
	return false;
}

/* It is relative if it can be, since babeltrace2 takes no other as a tag. */
static const char *make_path(struct translator *translator, const struct node *referrer,
			     const struct node *target)
{
	const struct node *start = target->outer;
	const char *path;

	while (start && !start->is_open)
		start = start->outer;
	path = path_from(translator->arena, start, target);
	for (const struct node *node = target->outer; node != start; node = node->outer) {
		if (node->type->kind != CTF_STRUCT)
			translator->problem =
				"a length or a tag is taken from a variant or an optional field, which CTF 1.8 cannot say; add --ctf 2";
	}
	if (start && !is_hidden(referrer->outer, start, path))
		return path;
	return join(translator->arena, ctf_scope_prefix(target->scope),
		    path_from(translator->arena, NULL, target));
}

/* Only a sibling gets a relative path, since babeltrace2 2.1.1 misreads those that go outwards. */
static const char *make_location(struct arena *arena, const struct node *referrer,
				 const struct node *target)
{
	struct ctf_reference *location = referrer->type->reference;
	const struct node *start = referrer->outer == target->outer ? target->outer : NULL;
	const char *names[CTF_MAX_NESTING];
	size_t first = ARRAY_SIZE(names);

	for (const struct node *node = target; node != start && node->outer; node = node->outer) {
		if (node->outer->type->kind == CTF_STRUCT)
			names[--first] = node->field->name;
	}
	location->origin = start ? CTF_NO_SCOPE : target->scope;
	location->name_count = ARRAY_SIZE(names) - first;
	location->names = arena_copy(arena, names + first, location->name_count * sizeof(*names));
	return target->field->name;
}

/* Gives the node a new reference, and returns its path. */
static const char *refer(struct translator *translator, const struct node *node, uint32_t reg)
{
	const struct node *target = translator->targets[reg];

	node->type->reference = arena_alloc(translator->arena, sizeof(struct ctf_reference));
	return translator->to_ctf2 ? make_location(translator->arena, node, target) :
				     make_path(translator, node, target);
}

static void check_number(struct translator *translator, struct ctf_type *type)
{
	if (!translator->to_ctf2 && type->kind == CTF_ENUM)
		tags_fit_mappings(translator->arena, type);
	if (translator->to_ctf2 && type->kind == CTF_FLOAT &&
	    type->floating.exponent_bits != ctf2_exponent_bits(ctf_number_size(type)))
		translator->problem =
			"a floating point number has a format that CTF 2 lacks; leave out --ctf 2";
}

static void translate_array(struct translator *translator, struct node *node, uint32_t at)
{
	const struct ctf_step *step = &translator->steps[at];
	struct ctf_type *type = node->type;
	struct ctf_type *element;

	type->array.length = step->length;
	type->array.length_field = step->reg ? refer(translator, node, step->reg) : NULL;
	if (step->code == CTF_STEP_PACKED_ARRAY) {
		element = arena_copy(translator->arena, type->array.element, sizeof(*element));
		check_number(translator, element);
	} else {
		element = translate(translator, node, NULL, at + 1);
	}
	type->array.element = element;
}

/* Gives the type a copy of its fields, with names that TSDL allows if it needs those. */
static struct ctf_field *copy_fields(struct translator *translator, struct ctf_type *type,
				     struct field_names *names)
{
	struct ctf_field *fields =
		arena_alloc(translator->arena, type->compound.count * sizeof(*fields));

	for (size_t i = 0; i < type->compound.count; i++) {
		fields[i] = type->compound.fields[i];
		if (translator->to_ctf2)
			continue;
		fields[i].name = field_names_add(names, fields[i].name, "");
		fields[i].spelling = field_name_spelling(translator->arena, fields[i].name);
	}
	type->compound.fields = fields;
	return fields;
}

static void translate_compound(struct translator *translator, struct node *node, uint32_t at)
{
	const struct ctf_step *step = &translator->steps[at++];
	struct field_names names = { .arena = translator->arena };
	struct ctf_type *type = node->type;
	struct ctf_field *fields = copy_fields(translator, type, &names);
	bool is_optional = step->code == CTF_STEP_OPTIONAL;

	if (type->kind == CTF_VARIANT) {
		struct ctf_type *tag = translator->targets[step->reg]->type;

		type->compound.tag = refer(translator, node, step->reg);
		if (!translator->to_ctf2)
			tags_add_labels(&names, tag, step, fields);
		else if (!tags_set_choices(translator->arena, type->reference, tag, step))
			translator->problem =
				"a value of a tag has labels for two options, which CTF 2 does not allow; leave out --ctf 2";
	}
	for (size_t i = 0; i < (is_optional ? 1 : type->compound.count); i++) {
		fields[i].type = translate(translator, node, &fields[i], at);
		at = translator->steps[at].next + (type->kind == CTF_VARIANT);
	}
}

static struct ctf_type *translate(struct translator *translator, const struct node *outer,
				  const struct ctf_field *field, uint32_t at)
{
	const struct ctf_step *step = &translator->steps[at];
	struct ctf_type *type = arena_copy(translator->arena, step->type, sizeof(*type));
	struct node *node = arena_alloc(translator->arena, sizeof(*node));

	*node = (struct node){ outer, field, type, translator->scope, true };
	if (type->kind == CTF_ARRAY)
		translate_array(translator, node, at);
	else if (type->kind == CTF_STRUCT || type->kind == CTF_VARIANT)
		translate_compound(translator, node, at);
	else
		check_number(translator, type);
	if (ctf_integer_of(type))
		translator->targets[step->reg] = node;
	node->is_open = false;
	return type;
}

static const struct ctf_type *translate_scope(struct translator *translator, enum ctf_scope scope,
					      const struct ctf_plan *plan)
{
	translator->scope = scope;
	translator->steps = plan->steps;
	return plan->count ? translate(translator, NULL, NULL, 0) : NULL;
}

struct translation translate_classes(struct arena *arena, const struct ctf_metadata *metadata,
				     bool to_ctf2)
{
	struct translator translator = { arena, .to_ctf2 = to_ctf2 };
	struct ctf_stream_plan *streams;
	struct ctf_event_plan *events;

	if (metadata->is_ctf2 == to_ctf2)
		return (struct translation){ metadata->streams, metadata->events, NULL };
	translator.targets = arena_alloc(arena, metadata->register_count * sizeof(void *));
	streams = arena_copy(arena, metadata->streams, metadata->stream_count * sizeof(*streams));
	events = arena_alloc(arena, metadata->event_count * sizeof(*events));
	for (size_t i = 0; i < metadata->stream_count; i++) {
		streams[i].class.packet_context = translate_scope(&translator, CTF_PACKET_CONTEXT,
								  &streams[i].packet_context);
		streams[i].class.event_context =
			translate_scope(&translator, CTF_STREAM_CONTEXT, &streams[i].event_context);
	}
	for (size_t i = 0; i < metadata->event_count; i++) {
		events[i] = metadata->events[i];
		events[i].class.context =
			translate_scope(&translator, CTF_EVENT_CONTEXT, &events[i].context);
		events[i].class.fields =
			translate_scope(&translator, CTF_EVENT_FIELDS, &events[i].fields);
	}
	return (struct translation){ streams, events, translator.problem };
}
