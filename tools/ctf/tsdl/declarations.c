/* Declarations: fields, arrays, bit-fields, typedef and typealias. */
#include <string.h>

#include "tools/common/alloc.h"
#include "tools/ctf/tsdl/parser.h"

struct declarator {
	const char *name;
	const struct ctf_type *type;
};

static const struct ctf_type *make_array(struct tsdl_parser *parser, const struct ctf_type *element,
					 struct tsdl_value *length)
{
	struct ctf_type *array =
		tsdl_make_type(parser, &(struct ctf_type){ CTF_ARRAY, element->align,
							   .array = { .element = element },
							   .depth = element->depth + 1 });

	length->name = "a length";
	if (length->kind == TSDL_IS_NUMBER)
		array->array.length = tsdl_number(parser, length, 0, UINT64_MAX);
	else
		tsdl_refer(parser, array, length);
	return array;
}

/* Without pointers to arrays, parentheses change nothing: lengths read from the outside in. */
static struct declarator parse_declarator(struct tsdl_parser *parser,
					  struct tsdl_specifier specifier)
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
		specifier =
			(struct tsdl_specifier){ .name = tsdl_add_word(parser, specifier.name) };
	}
	declarator.type = tsdl_type_of(parser, &specifier);
	if (tsdl_is_identifier(lexer))
		declarator.name = tsdl_add_word(parser, NULL);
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
		lengths[count++] = tsdl_parse_value(parser);
		tsdl_expect(lexer, "]");
	}
	while (count--)
		declarator.type = make_array(parser, declarator.type, &lengths[count]);
	return declarator;
}

static void parse_alias(struct tsdl_parser *parser)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct declarator target = parse_declarator(parser, tsdl_parse_specifier(parser));

	if (target.name)
		tsdl_fail(lexer, "typealias takes the new name after :=");
	tsdl_expect(lexer, ":=");
	do {
		const char *name = NULL;

		if (tsdl_is(lexer, "struct") || tsdl_is(lexer, "variant") || tsdl_is(lexer, "enum"))
			name = tsdl_add_word(parser, NULL);
		if (!tsdl_is_identifier(lexer) && !tsdl_is_type_word(lexer))
			tsdl_fail_expecting(lexer, "a name for the type");
		while (tsdl_is_identifier(lexer) || tsdl_is_type_word(lexer) || tsdl_is(lexer, "*"))
			name = tsdl_add_word(parser, name);
		tsdl_declare(parser, name, target.type);
	} while (tsdl_accept(lexer, ","));
}

/* Section 4.1.6. One without a name is padding, and a width of 0 moves on to the next unit. */
static void parse_bit_field(struct tsdl_parser *parser, struct ctf_type *compound,
			    struct declarator *field)
{
	const struct ctf_type *unit = field->type;
	struct tsdl_value width = tsdl_parse_value(parser);
	struct ctf_type type = *unit;
	char name[32];

	if (unit->kind != CTF_INTEGER || unit->integer.size & (unit->integer.size - 1))
		tsdl_fail(&parser->lexer,
			  "a bit-field needs an integer whose size is a power of two");
	width.name = "the width";
	type.integer.size = tsdl_number(parser, &width, field->name != NULL, unit->integer.size);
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
	const char *name = arena_text(arena, field->name, strlen(field->name));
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
	struct tsdl_specifier specifier;

	if (tsdl_accept(lexer, "typealias")) {
		parse_alias(parser);
		return;
	}
	specifier = tsdl_parse_specifier(parser);
	/* Among fields, only a type with a tag of its own may stand alone. */
	if (!specifier.is_typedef &&
	    (!compound || (specifier.type && specifier.name && tsdl_is(lexer, ";")))) {
		tsdl_type_of(parser, &specifier);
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
