#include "tools/sessiond/encode/event-class.h"

#include <float.h>
#include <string.h>

#include "tools/common/arena.h"
#include "tools/common/pattern.h"
#include "tools/ctf/ctf2/print.h"
#include "tools/ctf/tsdl/field-names.h"
#include "tools/spans/class.h"

/* Readers use LTTng's numbers for levels, which are syslog's except for this one. */
#define LTTNG_LEVEL_DEBUG 14

struct translation {
	struct arena arena;
	struct lttctf_event_layout layout;
	enum bit_fields bit_fields;
	bool is_ctf2;
};

unsigned int event_field_bytes(uint8_t type)
{
	bool is_number = type == LTTCTF_TYPE_BOOL || type == LTTCTF_TYPE_FLOAT ||
			 type == LTTCTF_TYPE_DOUBLE || type == LTTCTF_TYPE_POINTER ||
			 lttctf_type_is_integer(type);

	return is_number ? lttctf_element_bytes(type) : 0;
}

static struct ctf_type *new_type(struct translation *translation, enum ctf_kind kind)
{
	struct ctf_type type = { .kind = kind, .align = 8 };

	return arena_copy(&translation->arena, &type, sizeof(type));
}

static unsigned int base_of(uint8_t code)
{
	static const unsigned int bases[] = { 0, 16, 8, 2 };

	return bases[(code & LTTCTF_INTEGER_BINARY) / LTTCTF_INTEGER_HEX];
}

static struct ctf_type *single_value(struct translation *translation, uint8_t code)
{
	struct ctf_type *type = new_type(translation, CTF_INTEGER);
	unsigned int bits = 8 * event_field_bytes(code);

	if (code == LTTCTF_TYPE_STRING) {
		type->kind = CTF_STRING;
	} else if (code == LTTCTF_TYPE_FLOAT || code == LTTCTF_TYPE_DOUBLE) {
		type->kind = CTF_FLOAT;
		type->floating.mantissa_bits =
			code == LTTCTF_TYPE_FLOAT ? FLT_MANT_DIG : DBL_MANT_DIG;
		type->floating.exponent_bits = bits - type->floating.mantissa_bits;
	} else if (lttctf_type_is_integer(code)) {
		type->integer.size = bits;
		type->integer.base = base_of(code);
		type->integer.is_signed = code & LTTCTF_INTEGER_SIGNED;
		type->byte_order = code & LTTCTF_INTEGER_NETWORK ? CTF_BIG_ENDIAN : CTF_NATIVE;
	} else {
		type->integer.size = bits;
		type->integer.base = code == LTTCTF_TYPE_POINTER ? 16 : 0;
		type->integer.is_boolean = code == LTTCTF_TYPE_BOOL;
	}
	return type;
}

static struct ctf_type *bit_field(struct translation *translation, const struct lttctf_field *field)
{
	struct ctf_type *type = single_value(translation, field->element);

	if (translation->bit_fields == BIT_FIELDS_PACKED) {
		type->integer.size = field->count;
		type->align = 1;
	}
	return type;
}

static struct ctf_type *enumeration(struct translation *translation, uint8_t container,
				    const struct ctf_mapping *mappings, size_t count)
{
	struct ctf_type *type = new_type(translation, CTF_ENUM);

	type->enumeration.container = single_value(translation, container);
	type->enumeration.mappings = mappings;
	type->enumeration.count = count;
	return type;
}

static struct ctf_type *labelled_enum(struct translation *translation,
				      const struct lttctf_field *field)
{
	struct ctf_mapping *mappings =
		arena_alloc(&translation->arena, field->count * sizeof(*mappings));
	const char *at = field->labels;

	for (size_t i = 0; i < field->count; i++) {
		struct lttctf_row row;

		at = lttctf_row_read(at, &row);
		mappings[i] = (struct ctf_mapping){ row.text, row.low, row.high };
	}
	return enumeration(translation, field->element, mappings, field->count);
}

static struct ctf_type *list(struct translation *translation, const struct lttctf_field *field)
{
	struct ctf_type *type = new_type(translation, CTF_ARRAY);
	struct ctf_type *element = single_value(translation, lttctf_field_element(field));

	if (field->type == LTTCTF_TYPE_TEXT)
		element->integer.is_text = true;
	type->array.element = element;
	type->array.length = field->count;
	return type;
}

/* Every value of the tag must select an option, so the last option covers all the rest. */
static struct ctf_type *tag_of(struct translation *translation, const struct ctf_type *variant,
			       uint8_t container)
{
	size_t options = variant->compound.count - 1;
	struct ctf_mapping *mappings =
		arena_alloc(&translation->arena, (options + 2) * sizeof(*mappings));
	bool is_signed = container & LTTCTF_INTEGER_SIGNED;
	uint64_t highest = UINT64_MAX >> (64 - 8 * lttctf_integer_bytes(container) + is_signed);

	for (size_t i = 0; i <= options; i++)
		mappings[i] = (struct ctf_mapping){ variant->compound.fields[i].spelling, i, i };
	mappings[options].high = highest;
	mappings[options + 1] = (struct ctf_mapping){ mappings[options].label, ~highest, -1 };
	return enumeration(translation, container, mappings, options + 1 + is_signed);
}

/* In CTF 2, babeltrace2 2.1.1 crashes on a variant within one that has a signed tag. */
static uint8_t container_of_tag(const struct translation *translation,
				const struct lttctf_field *variant)
{
	const struct lttctf_field *end = &translation->layout.fields[variant->next];

	for (const struct lttctf_field *inner = variant + 1; inner < end; inner++) {
		if (translation->is_ctf2 && inner->type == LTTCTF_TYPE_VARIANT)
			return variant->element & ~LTTCTF_INTEGER_SIGNED;
	}
	return variant->element;
}

static struct ctf_type *type_of(struct translation *translation, const struct lttctf_field *field);

static void append(struct ctf_type *compound, const char *name, const struct ctf_type *type)
{
	struct ctf_field *fields = (struct ctf_field *)compound->compound.fields;

	fields[compound->compound.count++] = (struct ctf_field){ .name = name, .type = type };
}

static struct ctf_type *new_compound(struct translation *translation, enum ctf_kind kind,
				     size_t capacity)
{
	struct ctf_type *type = new_type(translation, kind);

	type->compound.fields =
		arena_alloc(&translation->arena, capacity * sizeof(struct ctf_field));
	return type;
}

static bool has_length_or_tag(const struct lttctf_field *field)
{
	return field->type == LTTCTF_TYPE_VARIANT ||
	       (lttctf_type_is_list(field->type) && field->type != LTTCTF_TYPE_ARRAY);
}

/* A sequence needs a field before it for its length, and a variant needs one for its tag. */
static void add_field(struct translation *translation, struct ctf_type *structure,
		      struct field_names *names, const char *name, const struct lttctf_field *field)
{
	struct ctf_type *type = type_of(translation, field);

	if (field->type == LTTCTF_TYPE_VARIANT) {
		type->compound.tag = field_names_add(names, name, "_tag");
		append(structure, type->compound.tag,
		       tag_of(translation, type, container_of_tag(translation, field)));
	} else if (has_length_or_tag(field)) {
		type->array.length_field = field_names_add(names, name, "_length");
		append(structure, type->array.length_field,
		       single_value(translation, LTTCTF_INTEGER_TYPE_(sizeof(uint32_t), false)));
	}
	append(structure, name, type);
}

/* The program's own names are reserved first, so that generated names cannot displace them. */
static struct field_names names_of(struct translation *translation, size_t first, size_t end)
{
	const struct lttctf_field *fields = translation->layout.fields;
	struct field_names names = { .arena = &translation->arena };

	for (size_t i = first; i < end; i = fields[i].next)
		field_names_add(&names, fields[i].name, "");
	return names;
}

static struct ctf_type *structure_of(struct translation *translation, size_t first, size_t end)
{
	const struct lttctf_field *fields = translation->layout.fields;
	struct field_names names = names_of(translation, first, end);
	struct ctf_type *type = new_compound(translation, CTF_STRUCT, 2 * names.count);

	for (size_t i = first, member = 0; i < end; i = fields[i].next)
		add_field(translation, type, &names, names.used[member++], &fields[i]);
	return type;
}

/* An option that needs a length or a tag becomes a structure of two fields. */
static struct ctf_type *variant_of(struct translation *translation, size_t first, size_t end)
{
	const struct lttctf_field *fields = translation->layout.fields;
	struct field_names names = names_of(translation, first, end);
	struct ctf_type *type = new_compound(translation, CTF_VARIANT, names.count + 1);
	struct ctf_field *options = (struct ctf_field *)type->compound.fields;

	for (size_t i = first; i < end; i = fields[i].next)
		append(type, names.used[type->compound.count],
		       has_length_or_tag(&fields[i]) ?
			       structure_of(translation, i, fields[i].next) :
			       type_of(translation, &fields[i]));
	append(type, field_names_add(&names, "none", ""), structure_of(translation, end, end));
	for (size_t i = 0; i < type->compound.count; i++)
		options[i].spelling = field_name_spelling(&translation->arena, options[i].name);
	return type;
}

static struct ctf_type *type_of(struct translation *translation, const struct lttctf_field *field)
{
	size_t first_inner = field - translation->layout.fields + 1;

	switch (field->type) {
	case LTTCTF_TYPE_BITS:
		return bit_field(translation, field);
	case LTTCTF_TYPE_ENUM:
		return labelled_enum(translation, field);
	case LTTCTF_TYPE_STRUCT:
		return structure_of(translation, first_inner, field->next);
	case LTTCTF_TYPE_VARIANT:
		return variant_of(translation, first_inner, field->next);
	default:
		return lttctf_type_is_list(field->type) ? list(translation, field) :
							  single_value(translation, field->type);
	}
}

const struct ctf_type *event_class_fields(struct arena *arena,
					  const struct lttctf_event_layout *layout)
{
	struct translation translation = { *arena, *layout, .bit_fields = BIT_FIELDS_WHOLE };
	const struct ctf_type *fields = structure_of(&translation, 0, layout->field_count);

	*arena = translation.arena;
	return fields;
}

static const char *uri_of(const struct lttctf_descriptor *descriptor)
{
	bool looks_like_span = span_class_by_name(lttctf_descriptor_name(descriptor)).role;
	bool is_usdt = descriptor->group == LTTCTF_GROUP_USDT;

	if (lttctf_role_is_request(descriptor->role))
		return SPAN_REQUEST_URI;
	if (descriptor->role == LTTCTF_ROLE_STAGE_BEGIN)
		return SPAN_STAGE_URI;
	if (descriptor->role == LTTCTF_ROLE_COUNTER)
		return SPAN_COUNTER_URI;
	if (is_usdt && descriptor->role != LTTCTF_ROLE_POINT)
		return SPAN_USDT_URI;
	if (looks_like_span && descriptor->role == LTTCTF_ROLE_POINT &&
	    (!descriptor->group || is_usdt))
		return SPAN_POINT_URI;
	return pattern_group_uri(descriptor->group);
}

void event_class_print(const struct ctf_printer *printer, FILE *out,
		       const struct lttctf_descriptor *descriptor, uint32_t id,
		       enum bit_fields bit_fields)
{
	struct translation translation = { .bit_fields = bit_fields,
					   .is_ctf2 = printer == &ctf2_printer };
	struct ctf_event_class class = {
		.name = lttctf_descriptor_name(descriptor),
		.id = id,
		.log_level = descriptor->level < LTTCTF_LEVEL_DEBUG ? descriptor->level :
								      LTTNG_LEVEL_DEBUG,
		.uri = uri_of(descriptor),
	};
	struct ctf_type *payload, *context;

	if (!lttctf_descriptor_parse(descriptor, descriptor->size, &translation.layout))
		return;
	payload = structure_of(&translation, 0, translation.layout.field_count);
	payload->align = 1; /* the header has aligned it */
	class.fields = payload;
	if (translation.layout.span_id_slot >= 0) {
		class.context = context = new_compound(&translation, CTF_STRUCT, 1);
		context->align = 1;
		append(context, SPAN_ID_CONTEXT, single_value(&translation, LTTCTF_TYPE_POINTER));
	}
	printer->event(out, &class);
	arena_free(&translation.arena);
}
