#include "tools/ctf/tsdl/grammar.h"

#include <stdio.h>
#include <string.h>

#include "tools/ctf/tsdl/basic-types.h"

/* A type that is written out, or a name. The name is looked up late, as a `*` may extend it. */
struct specifier {
	const struct ctf_type *type;
	const char *name;
	bool is_typedef;
};

struct declarator {
	const char *name;
	const struct ctf_type *type;
};

static const struct ctf_type *parse_type(struct tsdl_parser *parser);

static struct tsdl_value parse_assignment(struct tsdl_parser *parser)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct tsdl_value value = { .kind = TSDL_IS_TYPE, .line = lexer->token.line };
	const char *name = tsdl_parse_path(lexer);

	if (tsdl_accept(lexer, ":=")) {
		value.type = parse_type(parser);
	} else {
		tsdl_expect(lexer, "=");
		value = tsdl_parse_value(lexer);
	}
	value.name = name;
	return value;
}

struct tsdl_attributes tsdl_parse_attributes(struct tsdl_parser *parser)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct tsdl_attributes list = { lexer, .line = lexer->token.line };

	tsdl_expect(lexer, "{");
	tsdl_enter_scope(parser, NULL);
	while (!tsdl_is(lexer, "}")) {
		if (tsdl_is(lexer, "typedef") || tsdl_is(lexer, "typealias") ||
		    tsdl_is(lexer, "struct") || tsdl_is(lexer, "variant") ||
		    tsdl_is(lexer, "enum")) {
			tsdl_parse_declaration(parser, NULL);
		} else if (list.count == CTF_MAX_FIELDS) {
			tsdl_fail(lexer, "the block has more than the limit of %d attributes",
				  CTF_MAX_FIELDS);
		} else {
			list.items = arena_extend(&parser->lexer.scratch, list.items, list.count,
						  sizeof(*list.items));
			list.items[list.count++] = parse_assignment(parser);
		}
		/* The specification's own examples leave out the last semicolon. */
		if (!tsdl_is(lexer, "}"))
			tsdl_expect(lexer, ";");
	}
	tsdl_leave_scope(parser);
	tsdl_advance(lexer);
	return list;
}

/* Consumes the token, and returns the name with it as one more word. */
static const char *add_word(struct tsdl_parser *parser, const char *name)
{
	const struct tsdl_token *token = &parser->lexer.token;
	size_t length = name ? strlen(name) + 1 : 0;
	char *longer;

	if (length + token->length > CTF_MAX_TYPE_NAME)
		tsdl_fail(&parser->lexer, "the name is longer than the limit of %d bytes",
			  CTF_MAX_TYPE_NAME);
	longer = arena_alloc(&parser->lexer.scratch, length + token->length + 1);
	if (name)
		*stpcpy(longer, name) = ' ';
	memcpy(longer + length, token->start, token->length);
	tsdl_advance(&parser->lexer);
	return longer;
}

static const struct ctf_type *require_type(struct tsdl_parser *parser, const char *name)
{
	const struct ctf_type *type = tsdl_find_type(parser, name);

	/* NOLINTNEXTLINE(clang-analyzer-core.NonNull*): a specifier has a type or a name. */
	if (!type && strncmp(name, "const ", strlen("const ")) == 0)
		type = tsdl_find_type(parser, name + strlen("const "));
	if (!type)
		tsdl_fail(&parser->lexer, "the type `%s` is not declared", name);
	return type;
}

static const struct ctf_type *type_of(struct tsdl_parser *parser, const struct specifier *specifier)
{
	return specifier->type ? specifier->type : require_type(parser, specifier->name);
}

/* An underscore stays where removing it would give two fields the same name. */
static void strip_underscores(struct ctf_type *compound)
{
	struct ctf_field *fields = (struct ctf_field *)compound->compound.fields;

	/* It takes two passes: once `_a` has become `a`, an earlier `__a` can become `_a`. */
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < compound->compound.count; i++) {
			if (fields[i].name != fields[i].spelling || fields[i].name[0] != '_' ||
			    !fields[i].name[1] ||
			    ctf_field_index(compound, fields[i].name + 1) >= 0)
				continue;
			fields[i].name++;
		}
	}
}

static struct ctf_type *parse_compound_body(struct tsdl_parser *parser, enum ctf_kind kind)
{
	struct ctf_type *type =
		tsdl_make_type(parser, &(struct ctf_type){ .kind = kind, .align = 1, .depth = 1 });

	tsdl_expect(&parser->lexer, "{");
	tsdl_enter_scope(parser, kind == CTF_STRUCT ? type : NULL);
	while (!tsdl_accept(&parser->lexer, "}")) {
		tsdl_parse_declaration(parser, type);
		tsdl_expect(&parser->lexer, ";");
	}
	tsdl_leave_scope(parser);
	strip_underscores(type);
	return type;
}

static const char *parse_tag_name(struct tsdl_parser *parser, const char *keyword)
{
	return tsdl_is_identifier(&parser->lexer) ? add_word(parser, keyword) : NULL;
}

static void parse_structure(struct tsdl_parser *parser, struct specifier *specifier)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	const char *name = parse_tag_name(parser, "struct");
	struct ctf_type *type = NULL;

	if (!name || tsdl_is(lexer, "{")) {
		type = parse_compound_body(parser, CTF_STRUCT);
		if (name)
			tsdl_declare(parser, name, type);
	}
	if (tsdl_accept(lexer, "align")) {
		struct tsdl_value align;

		tsdl_expect(lexer, "(");
		align = tsdl_parse_value(lexer);
		tsdl_expect(lexer, ")");
		if (!type)
			type = tsdl_make_type(parser, require_type(parser, name));
		if (type->kind != CTF_STRUCT)
			tsdl_fail(lexer, "only a structure takes align()");
		ctf_raise_alignment(type, tsdl_alignment(lexer, &align));
	}
	specifier->type = type;
	specifier->name = name;
}

static void parse_variant(struct tsdl_parser *parser, struct specifier *specifier)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	const char *name = parse_tag_name(parser, "variant");
	bool has_tag = tsdl_accept(lexer, "<");
	struct ctf_type *type = NULL;
	struct tsdl_value tag;

	if (has_tag) {
		tag = tsdl_parse_value(lexer);
		tsdl_expect(lexer, ">");
	}
	if (!name || tsdl_is(lexer, "{")) {
		type = parse_compound_body(parser, CTF_VARIANT);
		if (!type->compound.count)
			tsdl_fail(lexer, "a variant needs at least one option");
		if (name)
			tsdl_declare(parser, name, type);
	} else if (has_tag) {
		type = tsdl_make_type(parser, require_type(parser, name));
		if (type->kind != CTF_VARIANT)
			tsdl_fail(lexer, "only a variant takes a tag");
	}
	if (has_tag)
		tsdl_set_reference(parser, type, &tag);
	specifier->type = type;
	specifier->name = name;
}

static void parse_enumeration(struct tsdl_parser *parser, struct specifier *specifier)
{
	const char *name = parse_tag_name(parser, "enum");
	const struct ctf_type *container = NULL;

	specifier->name = name;
	if (tsdl_accept(&parser->lexer, ":")) {
		/* The scope is there only to bound the recursion. */
		tsdl_enter_scope(parser, NULL);
		container = parse_type(parser);
		tsdl_leave_scope(parser);
	} else if (name && !tsdl_is(&parser->lexer, "{")) {
		return;
	}
	specifier->type =
		tsdl_parse_enumerators(parser, container ? container : require_type(parser, "int"));
	if (name)
		tsdl_declare(parser, name, specifier->type);
}

static const struct ctf_type *parse_string(struct tsdl_parser *parser)
{
	static const struct ctf_type string = { .kind = CTF_STRING, .align = 8 };

	if (tsdl_is(&parser->lexer, "{")) {
		struct tsdl_attributes list = tsdl_parse_attributes(parser);

		tsdl_get_is_text(&list);
	}
	return &string;
}

static bool parse_keyword_type(struct tsdl_parser *parser, struct specifier *specifier)
{
	struct tsdl_lexer *lexer = &parser->lexer;

	if (tsdl_accept(lexer, "integer"))
		specifier->type = tsdl_make_integer(parser, tsdl_parse_attributes(parser));
	else if (tsdl_accept(lexer, "floating_point"))
		specifier->type = tsdl_make_float(parser, tsdl_parse_attributes(parser));
	else if (tsdl_accept(lexer, "string"))
		specifier->type = parse_string(parser);
	else if (tsdl_accept(lexer, "struct"))
		parse_structure(parser, specifier);
	else if (tsdl_accept(lexer, "variant"))
		parse_variant(parser, specifier);
	else if (tsdl_accept(lexer, "enum"))
		parse_enumeration(parser, specifier);
	else
		return false;
	return true;
}

static struct specifier parse_specifier(struct tsdl_parser *parser)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct specifier specifier = { 0 };
	bool is_complete = false; /* only `const` and `typedef` may follow */
	bool has_type = false;

	for (;;) {
		if (tsdl_accept(lexer, "typedef")) {
			specifier.is_typedef = true;
		} else if (is_complete && tsdl_accept(lexer, "const")) {
			continue;
		} else if (!is_complete && tsdl_is_type_word(lexer)) {
			has_type |= !tsdl_is(lexer, "const");
			specifier.name = add_word(parser, specifier.name);
		} else if (!has_type && tsdl_is_identifier(lexer)) {
			specifier.name = add_word(parser, specifier.name);
			has_type = is_complete = true;
		} else if (!has_type && parse_keyword_type(parser, &specifier)) {
			has_type = is_complete = true;
		} else if (has_type) {
			return specifier;
		} else {
			tsdl_fail_expecting(lexer, "a type");
		}
	}
}

static const struct ctf_type *parse_type(struct tsdl_parser *parser)
{
	struct specifier specifier = parse_specifier(parser);

	return type_of(parser, &specifier);
}

static const struct ctf_type *make_array(struct tsdl_parser *parser, const struct ctf_type *element,
					 struct tsdl_value *length)
{
	struct ctf_type *array =
		tsdl_make_type(parser, &(struct ctf_type){ CTF_ARRAY, element->align,
							   .array = { .element = element },
							   .depth = element->depth + 1 });

	length->name = "a length";
	if (length->kind == TSDL_IS_NUMBER)
		array->array.length = tsdl_number(&parser->lexer, length, 0, UINT64_MAX);
	else
		tsdl_set_reference(parser, array, length);
	return array;
}

/* Without pointers to arrays, parentheses change nothing: lengths read from the outside in. */
static struct declarator parse_declarator(struct tsdl_parser *parser, struct specifier specifier)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct tsdl_value *lengths = NULL;
	struct declarator declarator = { 0 };
	size_t parentheses = 0;
	size_t count = 0;

	while (tsdl_is(lexer, "*") || tsdl_is(lexer, "const") || tsdl_is(lexer, "(")) {
		if (tsdl_accept(lexer, "(")) {
			parentheses++;
			continue;
		}
		if (!specifier.name)
			tsdl_fail(lexer, "a pointer type must be declared with typealias");
		specifier = (struct specifier){ .name = add_word(parser, specifier.name) };
	}
	declarator.type = type_of(parser, &specifier);
	if (tsdl_is_identifier(lexer))
		declarator.name = add_word(parser, NULL);
	else if (lexer->token.kind == TSDL_WORD)
		tsdl_fail(lexer, "`%.*s` is a keyword; put an underscore before it",
			  (int)lexer->token.length, lexer->token.start);
	while (parentheses || tsdl_is(lexer, "[")) {
		if (!tsdl_accept(lexer, "[")) {
			tsdl_expect(lexer, ")");
			parentheses--;
			continue;
		}
		if (count == CTF_MAX_NESTING)
			tsdl_fail(lexer, "types nest deeper than the limit of %d", CTF_MAX_NESTING);
		lengths = arena_extend(&parser->lexer.scratch, lengths, count, sizeof(*lengths));
		lengths[count++] = tsdl_parse_value(lexer);
		tsdl_expect(lexer, "]");
	}
	while (count--)
		declarator.type = make_array(parser, declarator.type, &lengths[count]);
	return declarator;
}

static void parse_alias(struct tsdl_parser *parser)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct declarator target = parse_declarator(parser, parse_specifier(parser));

	if (target.name)
		tsdl_fail(lexer, "typealias takes the new name after :=");
	tsdl_expect(lexer, ":=");
	do {
		const char *name = NULL;

		if (tsdl_is(lexer, "struct") || tsdl_is(lexer, "variant") || tsdl_is(lexer, "enum"))
			name = add_word(parser, NULL);
		if (!tsdl_is_identifier(lexer) && !tsdl_is_type_word(lexer))
			tsdl_fail_expecting(lexer, "a name for the type");
		while (tsdl_is_identifier(lexer) || tsdl_is_type_word(lexer) || tsdl_is(lexer, "*"))
			name = add_word(parser, name);
		tsdl_declare(parser, name, target.type);
	} while (tsdl_accept(lexer, ","));
}

/* Section 4.1.6. One without a name is padding, and a width of 0 moves on to the next unit. */
static void parse_bit_field(struct tsdl_parser *parser, struct ctf_type *compound,
			    struct declarator *field)
{
	const struct ctf_type *unit = field->type;
	struct tsdl_value width = tsdl_parse_value(&parser->lexer);
	struct ctf_type type = *unit;
	char name[32];

	if (unit->kind != CTF_INTEGER || unit->integer.size & (unit->integer.size - 1))
		tsdl_fail(&parser->lexer,
			  "a bit-field needs an integer whose size is a power of two");
	width.name = "the width";
	type.integer.size =
		tsdl_number(&parser->lexer, &width, field->name != NULL, unit->integer.size);
	type.integer.unit = unit;
	type.align = 1;
	if (!type.integer.size)
		type = (struct ctf_type){ .kind = CTF_STRUCT,
					  .align = unit->integer.size,
					  .depth = 1 };
	field->type = tsdl_make_type(parser, &type);
	if (compound->kind == CTF_STRUCT)
		ctf_raise_alignment(compound, unit->align);
	if (!field->name)
		field->name = arena_text(&parser->lexer.scratch, name,
					 sprintf(name, "padding_%zu", compound->compound.count));
}

static void add_field(struct tsdl_parser *parser, struct ctf_type *compound,
		      const struct declarator *field)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct arena *arena = &parser->metadata->arena;
	const char *name = arena_strdup(arena, field->name);
	const struct ctf_type *inner = field->type;

	while (inner->kind == CTF_ARRAY)
		inner = inner->array.element;
	if (inner->kind == CTF_VARIANT && !inner->compound.tag)
		tsdl_fail(lexer, "the variant `%s` needs a <tag>", name);
	if (ctf_field_index(compound, name) >= 0)
		tsdl_fail(lexer, "there is already a field `%s`", name);
	if (compound->compound.count == CTF_MAX_FIELDS)
		tsdl_fail(lexer, "the type has more than the limit of %d fields", CTF_MAX_FIELDS);
	if (field->type->depth >= CTF_MAX_NESTING)
		tsdl_fail(lexer, "types nest deeper than the limit of %d", CTF_MAX_NESTING);
	ctf_add_field(arena, compound, &(struct ctf_field){ name, field->type, name });
	if (field->type->depth >= compound->depth)
		compound->depth = field->type->depth + 1;
}

void tsdl_parse_declaration(struct tsdl_parser *parser, struct ctf_type *compound)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct specifier specifier;

	if (tsdl_accept(lexer, "typealias")) {
		parse_alias(parser);
		return;
	}
	specifier = parse_specifier(parser);
	/* Among fields, only a type with a tag of its own may stand alone. */
	if (!specifier.is_typedef &&
	    (!compound || (specifier.type && specifier.name && tsdl_is(lexer, ";")))) {
		type_of(parser, &specifier);
		return;
	}
	do {
		struct declarator declarator = parse_declarator(parser, specifier);

		if (!specifier.is_typedef && tsdl_accept(lexer, ":"))
			parse_bit_field(parser, compound, &declarator);
		if (!declarator.name)
			tsdl_fail_expecting(lexer, "a name");
		if (specifier.is_typedef)
			tsdl_declare(parser, declarator.name, declarator.type);
		else
			add_field(parser, compound, &declarator);
	} while (tsdl_accept(lexer, ","));
}
