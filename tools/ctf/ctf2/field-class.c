#include "tools/ctf/ctf2/field-class.h"

#include "tools/common/buffer.h"
#include "tools/ctf/ctf2/names.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* The widest that has no more than CTF_MAX_EXPONENT_BITS. */
#define MAX_FLOAT_BITS 1856

static const struct ctf_type text_byte = { CTF_INTEGER, 8, .integer = { 8, .is_text = true } };
static const struct ctf_type blob_byte = { CTF_INTEGER, 8, .integer = { 8, .base = 16 } };
static const struct ctf_type raw_byte = { CTF_INTEGER, 8,
					  .integer = { 8, .base = 16, .is_text = true } };
static const struct ctf_type nothing = { CTF_STRUCT, 1, .is_optional = true };

/* A field class that is being turned into a type. */
struct class
{
	struct ctf2_parser *parser;
	const struct ctf2_json *json;
	struct arena *arena;
	struct ctf_type *type;
	bool is_signed;
	bool is_dynamic;
};

static const struct ctf2_json *find(const struct class *class, const char *key)
{
	return ctf2_find(class->json, key);
}

static const struct ctf2_json *require(const struct class *class, const char *key)
{
	return ctf2_require(class->parser, class->json, key);
}

static bool is_marked_as_text(const struct class *class)
{
	return ctf2_attribute(class->json, CTF2_OWN_NAMESPACE, "encoding", CTF2_STRING);
}

static unsigned int get_alignment(const struct class *class, const char *key)
{
	unsigned int align = ctf2_number(class->parser, find(class, key), 1, CTF_MAX_ALIGNMENT, 1);

	if (align & (align - 1))
		ctf2_fail(class->parser, "%s must be a power of two", key);
	return align;
}

static const struct ctf2_json *filled_array(struct ctf2_parser *parser,
					    const struct ctf2_json *array)
{
	if (!ctf2_as(parser, array, CTF2_ARRAY)->count)
		ctf2_fail(parser, "%.100s must not be empty", array->key);
	return array;
}

static struct ctf_mapping get_range(struct ctf2_parser *parser, const struct ctf2_json *range,
				    __int128_t lowest, __int128_t highest)
{
	if (ctf2_as(parser, range, CTF2_ARRAY)->count != 2)
		ctf2_fail(parser, "a range of %.100s needs two bounds", range->key);
	if (ctf2_number(parser, &range->items[0], lowest, highest, 0) >
	    ctf2_number(parser, &range->items[1], lowest, highest, 0))
		ctf2_fail(parser, "a range of %.100s ends before it starts", range->key);
	return (struct ctf_mapping){ NULL, range->items[0].number, range->items[1].number };
}

static const struct ctf_mapping *get_mappings(const struct class *class,
					      const struct ctf2_json *object, __int128_t lowest,
					      __int128_t highest, size_t *count)
{
	struct ctf_mapping *mappings = NULL;

	for (size_t i = 0; ctf2_as(class->parser, object, CTF2_OBJECT) && i < object->count; i++) {
		const struct ctf2_json *ranges = filled_array(class->parser, &object->items[i]);
		const char *label = arena_strdup(class->arena, ranges->key);

		for (size_t j = 0; j < ranges->count; j++) {
			mappings = arena_extend(class->arena, mappings, *count, sizeof(*mappings));
			mappings[*count] =
				get_range(class->parser, &ranges->items[j], lowest, highest);
			mappings[(*count)++].label = label;
		}
	}
	return mappings;
}

static void get_roles(const struct class *class, unsigned int allowed)
{
	const struct ctf2_json *roles = ctf2_as(class->parser, find(class, "roles"), CTF2_ARRAY);

	for (size_t i = 0; roles && i < roles->count; i++) {
		unsigned int role = CTF_ROLE_EVENT_ID
				    << ctf2_choose(class->parser, &roles->items[i], ctf2_roles, 0);

		if (!(role & allowed))
			ctf2_fail(class->parser, "the role %s needs another type or length",
				  roles->items[i].text);
		class->type->roles |= role;
	}
}

/* Returns the length. */
static unsigned int parse_bits(const struct class *class, unsigned int longest)
{
	struct ctf2_parser *parser = class->parser;
	int is_big = ctf2_choose(parser, require(class, "byte-order"),
				 WORDS("little-endian", "big-endian"), 0);

	class->type->byte_order = is_big ? CTF_BIG_ENDIAN : CTF_LITTLE_ENDIAN;
	class->type->align = get_alignment(class, "alignment");
	if (ctf2_choose(parser, find(class, "bit-order"), WORDS("first-to-last", "last-to-first"),
			is_big) != is_big)
		class->type->stored.form = CTF_STORED_REVERSED;
	return ctf2_number(parser, require(class, "length"), 1, longest, 0);
}

static void parse_bit_array(const struct class *class)
{
	class->type->integer.size = parse_bits(class, CTF_MAX_NUMBER_BITS);
	class->type->integer.base = 16;
	class->type->integer.is_bit_array = true;
}

static void parse_bit_map(const struct class *class)
{
	struct ctf_type *type = class->type;

	parse_bit_array(class);
	type->integer.flags = get_mappings(class, require(class, "flags"), 0,
					   type->integer.size - 1, &type->integer.flag_count);
	if (!type->integer.flag_count)
		ctf2_fail(class->parser, "flags must not be empty");
}

static void parse_boolean(const struct class *class)
{
	unsigned int size = parse_bits(class, CTF_MAX_NUMBER_BITS);

	class->type->integer.size = size < 64 ? size : 64;
	class->type->integer.is_boolean = true;
	class->type->stored = (struct ctf_storage){ CTF_STORED_BOOLEAN, .size = size };
}

/* An integer with mappings is an enumeration, unless it is too wide for one. */
static void finish_integer(const struct class *class)
{
	struct ctf_type *type = class->type;
	unsigned int size = type->integer.size;
	unsigned int base =
		ctf2_number(class->parser, find(class, "preferred-display-base"), 2, 16, 10);
	size_t count = 0;
	const struct ctf_mapping *mappings =
		get_mappings(class, find(class, "mappings"), class->is_signed ? INT64_MIN : 0,
			     class->is_signed ? INT64_MAX : UINT64_MAX, &count);

	if (base != 2 && base != 8 && base != 10 && base != 16)
		ctf2_fail(class->parser, "preferred-display-base must be 2, 8, 10 or 16");
	type->integer.base = base == 10 ? 0 : base;
	type->integer.is_signed = class->is_signed;
	type->integer.is_text = is_marked_as_text(class);
	get_roles(class, class->is_signed || size > 64 ?
				 0 :
				 ~(CTF_ROLE_UUID | (size == 32 ? 0 : CTF_ROLE_MAGIC)));
	if (!count || size > 64)
		return;
	type->enumeration.container = arena_copy(class->arena, type, sizeof(*type));
	type->enumeration.mappings = mappings;
	type->enumeration.count = count;
	type->kind = CTF_ENUM;
}

static void parse_integer(const struct class *class)
{
	class->type->integer.size = parse_bits(class, CTF_MAX_NUMBER_BITS);
	finish_integer(class);
}

static void parse_leb128(const struct class *class)
{
	class->type->integer.size = 64;
	class->type->stored.form = CTF_STORED_LEB128;
	finish_integer(class);
}

/* From 128 bits up, IEEE 754 gives the exponent round(4 log2(size)) - 13 of them. */
unsigned int ctf2_exponent_bits(unsigned int size)
{
	__uint128_t fourth_power = (__uint128_t)size * size * size * size;
	unsigned int rounded = 0;

	if (size == 16 || size == 32 || size == 64)
		return size == 16 ? 5 : size == 32 ? 8 : 11;
	if (size < 128 || size % 32 || size > MAX_FLOAT_BITS)
		return 0;
	while (fourth_power * fourth_power >> (2 * rounded + 1))
		rounded++;
	return rounded - 13;
}

static void parse_float(const struct class *class)
{
	unsigned int size = parse_bits(class, MAX_FLOAT_BITS);
	struct ctf_type *type = class->type;

	type->kind = CTF_FLOAT;
	type->floating.exponent_bits = ctf2_exponent_bits(size);
	type->floating.mantissa_bits = size - type->floating.exponent_bits;
	if (!type->floating.exponent_bits)
		ctf2_fail(class->parser, "length must be 16, 32, 64 or a multiple of 32 from 128");
}

/* Sets the type's reference, and returns the last name of its path, for messages. */
static const char *parse_location(const struct class *class, const char *key)
{
	struct ctf2_parser *parser = class->parser;
	const struct ctf2_json *json = require(class, key);
	const struct ctf2_json *path = filled_array(parser, ctf2_require(parser, json, "path"));
	struct ctf_reference *location = arena_alloc(class->arena, sizeof(*location));
	const char **names = arena_alloc(class->arena, path->count * sizeof(*names));
	size_t count = 0;

	/* A name and a null after it cancel out, so only the first of what is left can be NULL. */
	for (size_t i = 0; i < path->count; i++) {
		if (path->items[i].kind != CTF2_NULL || i + 1 == path->count)
			names[count++] = ctf2_text(parser, &path->items[i]);
		else if (count && names[count - 1])
			count--;
		else
			names[count++] = NULL;
	}
	*location = (struct ctf_reference){
		.line = parser->line,
		.names = names,
		.name_count = count,
		.origin =
			ctf2_choose(parser, ctf2_find(json, "origin"), ctf2_origins, CTF_NO_SCOPE),
	};
	class->type->reference = location;
	return names[count - 1];
}

static void make_array(const struct class *class, const struct ctf_type *element)
{
	struct ctf_type *type = class->type;

	type->kind = CTF_ARRAY;
	type->align = element->align;
	type->depth = element->depth + 1;
	type->array.element = element;
	if (class->is_dynamic)
		type->array.length_field = parse_location(class, "length-field-location");
	else
		type->array.length =
			ctf2_number(class->parser, require(class, "length"), 0, UINT64_MAX, 0);
}

static void parse_encoding(const struct class *class)
{
	int index = ctf2_choose(class->parser, find(class, "encoding"),
				WORDS("utf-8", "utf-16be", "utf-16le", "utf-32be", "utf-32le"), 0);
	struct ctf_type *type = class->type;

	if (index)
		*type = (struct ctf_type){
			CTF_STRING, 8, .byte_order = index % 2 ? CTF_BIG_ENDIAN : CTF_LITTLE_ENDIAN,
			.stored = { CTF_STORED_WIDE_TEXT, index <= 2 ? 16 : 32,
				    .bytes = type->kind == CTF_ARRAY ?
						     arena_copy(class->arena, type, sizeof(*type)) :
						     NULL }
		};
}

static void parse_string(const struct class *class)
{
	class->type->kind = CTF_STRING;
	parse_encoding(class);
}

static void parse_sized_string(const struct class *class)
{
	make_array(class, &text_byte);
	parse_encoding(class);
}

static void parse_blob(const struct class *class)
{
	struct ctf_type *type = class->type;

	make_array(class, is_marked_as_text(class) ? &raw_byte : &blob_byte);
	type->media_type =
		ctf2_text(class->parser, find(class, "media-type")) ?: CTF2_DEFAULT_MEDIA_TYPE;
	get_roles(class, type->array.length == CTF_UUID_SIZE ? CTF_ROLE_UUID : 0);
}

static void parse_array(const struct class *class)
{
	const struct ctf_type *element =
		ctf2_parse_field_class(class->parser, require(class, "element-field-class"));
	unsigned int align = get_alignment(class, "minimum-alignment");

	make_array(class, element);
	class->type->stored.align = align > element->stored.align ? align : element->stored.align;
}

static void add_field(const struct class *class, const char *name, const struct ctf_type *inner)
{
	struct ctf_type *type = class->type;

	if (type->compound.count == CTF_MAX_FIELDS)
		ctf2_fail(class->parser, "there are more than the limit of %d fields",
			  CTF_MAX_FIELDS);
	if (ctf_field_index(type, name) >= 0)
		ctf2_fail(class->parser, "there is already a field `%.100s`", name);
	ctf_add_field(class->arena, type, &(struct ctf_field){ name, .type = inner });
	if (type->depth <= inner->depth)
		type->depth = inner->depth + 1;
}

/* `holder` is a member, an option, or an optional field itself. */
static const struct ctf_type *add_inner(const struct class *class, const struct ctf2_json *holder,
					const char *name)
{
	struct ctf2_parser *parser = class->parser;
	const char *outer = parser->member;
	const struct ctf_type *inner;

	if (holder != class->json)
		parser->member = name;
	ctf2_check_object(parser, holder);
	inner = ctf2_parse_field_class(parser, ctf2_require(parser, holder, "field-class"));
	parser->member = outer;
	add_field(class, name, inner);
	return inner;
}

static void parse_structure(const struct class *class)
{
	struct ctf2_parser *parser = class->parser;
	const struct ctf2_json *members =
		ctf2_as(parser, find(class, "member-classes"), CTF2_ARRAY);

	*class->type = (struct ctf_type){ CTF_STRUCT, get_alignment(class, "minimum-alignment"),
					  .depth = 1 };
	for (size_t i = 0; members && i < members->count; i++) {
		const struct ctf2_json *member = &members->items[i];
		const char *name = ctf2_text(parser, ctf2_require(parser, member, "name"));

		ctf_raise_alignment(class->type, add_inner(class, member, name)->stored.align);
	}
}

static void start_variant(const struct class *class)
{
	*class->type = (struct ctf_type){ .kind = CTF_VARIANT, .align = 1 };
	class->type->compound.tag = parse_location(class, "selector-field-location");
}

/* `bounds` holds the lowest and the highest so far, which must not need more than 64 bits. */
static void add_choices(const struct class *class, const struct ctf2_json *ranges, uint32_t option,
			__int128_t bounds[2])
{
	struct ctf_reference *reference = class->type->reference;

	for (size_t i = 0; i < filled_array(class->parser, ranges)->count; i++) {
		const struct ctf2_json *range = &ranges->items[i];
		struct ctf_choice *choices =
			arena_extend(class->arena, reference->choices, reference->choice_count,
				     sizeof(*choices));

		choices[reference->choice_count++] =
			(struct ctf_choice){ get_range(class->parser, range,
						       bounds[1] > INT64_MAX ? 0 : INT64_MIN,
						       bounds[0] < 0 ? INT64_MAX : UINT64_MAX),
					     .option = option };
		reference->choices = choices;
		bounds[0] = range->items[0].number < bounds[0] ? range->items[0].number : bounds[0];
		bounds[1] = range->items[1].number > bounds[1] ? range->items[1].number : bounds[1];
	}
	if (bounds[0] < 0 && bounds[1] > INT64_MAX)
		ctf2_fail(class->parser, "selector-field-ranges needs more than 64 bits");
	reference->is_signed = bounds[0] < 0;
}

static void parse_optional(const struct class *class)
{
	const struct ctf2_json *ranges = find(class, "selector-field-ranges");

	start_variant(class);
	class->type->is_optional = true;
	add_inner(class, class->json, "some");
	add_field(class, "none", &nothing);
	if (ranges)
		add_choices(class, ranges, 0, (__int128_t[2]){ 0 });
}

/* An option without a name is shown by its number. */
static const char *name_of_option(const struct class *class, const struct ctf2_json *options,
				  size_t index)
{
	const char *name = ctf2_text(class->parser, ctf2_find(&options->items[index], "name"));
	char text[32];

	return name ?: arena_text(class->arena, text, sprintf(text, "#%zu", index));
}

static void parse_variant(const struct class *class)
{
	struct ctf2_parser *parser = class->parser;
	const struct ctf2_json *options = filled_array(parser, require(class, "options"));
	__int128_t bounds[2] = { 0 };
	const struct ctf_reference *reference;

	start_variant(class);
	for (size_t i = 0; i < options->count; i++) {
		const struct ctf2_json *option = &options->items[i];

		add_inner(class, option, name_of_option(class, options, i));
		add_choices(class, ctf2_require(parser, option, "selector-field-ranges"), i,
			    bounds);
	}
	reference = class->type->reference;
	if (!ctf_sort_choices((struct ctf_choice *)reference->choices, reference->choice_count,
			      reference->is_signed))
		ctf2_fail(parser, "the selector-field-ranges of two options overlap");
}

static const struct {
	const char *name;
	void (*parse)(const struct class *class);
} kinds[] = {
	{ "fixed-length-unsigned-integer", parse_integer },
	{ "fixed-length-signed-integer", parse_integer },
	{ "structure", parse_structure },
	{ "null-terminated-string", parse_string },
	{ "fixed-length-bit-array", parse_bit_array },
	{ "fixed-length-bit-map", parse_bit_map },
	{ "fixed-length-boolean", parse_boolean },
	{ "fixed-length-floating-point-number", parse_float },
	{ "variable-length-unsigned-integer", parse_leb128 },
	{ "variable-length-signed-integer", parse_leb128 },
	{ "static-length-string", parse_sized_string },
	{ "dynamic-length-string", parse_sized_string },
	{ "static-length-blob", parse_blob },
	{ "dynamic-length-blob", parse_blob },
	{ "static-length-array", parse_array },
	{ "dynamic-length-array", parse_array },
	{ "optional", parse_optional },
	{ "variant", parse_variant },
};

static const struct ctf_type *find_alias(struct ctf2_parser *parser, const char *name)
{
	const struct ctf_type **type = dictionary_find(&parser->aliases, name, strlen(name));

	if (!type)
		ctf2_fail(parser, "the alias `%.100s` is not declared", name);
	return *type;
}

const struct ctf_type *ctf2_parse_field_class(struct ctf2_parser *parser,
					      const struct ctf2_json *json)
{
	struct class class = { parser, json, .arena = &parser->metadata->arena };
	const char *name;
	size_t kind = 0;

	if (json->kind == CTF2_STRING)
		return find_alias(parser, json->text);
	ctf2_check_object(parser, json);
	name = ctf2_as(parser, require(&class, "type"), CTF2_STRING)->text;
	while (strcmp(name, kinds[kind].name) != 0) {
		if (++kind == ARRAY_SIZE(kinds))
			ctf2_fail(parser, "there is no field class of type `%.100s`", name);
	}
	class.is_signed = strstr(name, "-signed-");
	class.is_dynamic = strstr(name, "dynamic-");
	class.type = arena_alloc(class.arena, sizeof(*class.type));
	class.type->align = 8;
	kinds[kind].parse(&class);
	if (class.type->depth > CTF_MAX_NESTING)
		ctf2_fail(parser, "types nest deeper than the limit of %d", CTF_MAX_NESTING);
	return class.type;
}
