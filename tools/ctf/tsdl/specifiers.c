/* Type specifiers: names of types, structures, variants and enumerations. */
#include <string.h>

#include "tools/common/alloc.h"
#include "tools/ctf/tsdl/parser.h"

const char *tsdl_add_word(struct tsdl_parser *parser, const char *name)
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

static const struct ctf_type *need_type(struct tsdl_parser *parser, const char *name)
{
	const struct ctf_type *type = tsdl_find_type(parser, name);

	/* NOLINTNEXTLINE(clang-analyzer-core.NonNull*): a specifier has a type or a name. */
	if (!type && strncmp(name, "const ", strlen("const ")) == 0)
		type = tsdl_find_type(parser, name + strlen("const "));
	if (!type)
		tsdl_fail(&parser->lexer, "the type `%s` is not declared", name);
	return type;
}

const struct ctf_type *tsdl_type_of(struct tsdl_parser *parser,
				    const struct tsdl_specifier *specifier)
{
	return specifier->type ? specifier->type : need_type(parser, specifier->name);
}

/* An underscore stays where taking it off would give two fields one name. */
static void choose_shown_names(struct ctf_type *compound)
{
	struct ctf_field *fields = (struct ctf_field *)compound->compound.fields;

	/* Twice, since `_a` giving up its name lets an earlier `__a` have it. */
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
	choose_shown_names(type);
	return type;
}

static const char *parse_tag_name(struct tsdl_parser *parser, const char *keyword)
{
	return tsdl_is_identifier(&parser->lexer) ? tsdl_add_word(parser, keyword) : NULL;
}

static void parse_structure(struct tsdl_parser *parser, struct tsdl_specifier *specifier)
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
		align = tsdl_parse_value(parser);
		tsdl_expect(lexer, ")");
		if (!type)
			type = tsdl_make_type(parser, need_type(parser, name));
		if (type->kind != CTF_STRUCT)
			tsdl_fail(lexer, "only a structure takes align()");
		ctf_raise_alignment(type, tsdl_alignment(parser, &align));
	}
	specifier->type = type;
	specifier->name = name;
}

static void parse_variant(struct tsdl_parser *parser, struct tsdl_specifier *specifier)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	const char *name = parse_tag_name(parser, "variant");
	bool has_tag = tsdl_accept(lexer, "<");
	struct ctf_type *type = NULL;
	struct tsdl_value tag;

	if (has_tag) {
		tag = tsdl_parse_value(parser);
		tsdl_expect(lexer, ">");
	}
	if (!name || tsdl_is(lexer, "{")) {
		type = parse_compound_body(parser, CTF_VARIANT);
		if (!type->compound.count)
			tsdl_fail(lexer, "a variant needs at least one option");
		if (name)
			tsdl_declare(parser, name, type);
	} else if (has_tag) {
		type = tsdl_make_type(parser, need_type(parser, name));
		if (type->kind != CTF_VARIANT)
			tsdl_fail(lexer, "only a variant takes a tag");
	}
	if (has_tag)
		tsdl_refer(parser, type, &tag);
	specifier->type = type;
	specifier->name = name;
}

static void parse_enumeration(struct tsdl_parser *parser, struct tsdl_specifier *specifier)
{
	const char *name = parse_tag_name(parser, "enum");
	const struct ctf_type *container = NULL;

	specifier->name = name;
	if (tsdl_accept(&parser->lexer, ":")) {
		/* The scope is there only to bound the recursion. */
		tsdl_enter_scope(parser, NULL);
		container = tsdl_parse_type(parser);
		tsdl_leave_scope(parser);
	} else if (name && !tsdl_is(&parser->lexer, "{")) {
		return;
	}
	specifier->type =
		tsdl_parse_enumerators(parser, container ? container : need_type(parser, "int"));
	if (name)
		tsdl_declare(parser, name, specifier->type);
}

static bool parse_keyword_type(struct tsdl_parser *parser, struct tsdl_specifier *specifier)
{
	struct tsdl_lexer *lexer = &parser->lexer;

	if (tsdl_accept(lexer, "integer"))
		specifier->type = tsdl_parse_integer(parser);
	else if (tsdl_accept(lexer, "floating_point"))
		specifier->type = tsdl_parse_float(parser);
	else if (tsdl_accept(lexer, "string"))
		specifier->type = tsdl_parse_string(parser);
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

struct tsdl_specifier tsdl_parse_specifier(struct tsdl_parser *parser)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct tsdl_specifier specifier = { 0 };
	bool is_complete = false; /* only `const` and `typedef` may follow */
	bool has_type = false;

	for (;;) {
		if (tsdl_accept(lexer, "typedef")) {
			specifier.is_typedef = true;
		} else if (is_complete && tsdl_accept(lexer, "const")) {
			continue;
		} else if (!is_complete && tsdl_is_type_word(lexer)) {
			has_type |= !tsdl_is(lexer, "const");
			specifier.name = tsdl_add_word(parser, specifier.name);
		} else if (!has_type && tsdl_is_identifier(lexer)) {
			specifier.name = tsdl_add_word(parser, specifier.name);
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

const struct ctf_type *tsdl_parse_type(struct tsdl_parser *parser)
{
	struct tsdl_specifier specifier = tsdl_parse_specifier(parser);

	return tsdl_type_of(parser, &specifier);
}
