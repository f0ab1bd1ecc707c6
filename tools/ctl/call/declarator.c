#include "tools/ctl/call/declarator.h"

#include <lttctf/abi.h>

#include "tools/ctl/call/macros.h"

static struct c_type pointer_to(struct c_type type)
{
	if (type.form == FORM_CHAR)
		return (struct c_type){ .form = FORM_CHAR_POINTER, .is_const = type.is_const };
	return (struct c_type){ FORM_VALUE, LTTCTF_TYPE_POINTER, false };
}

static void read_stars_and_name(struct parser *parser, const struct token *macro_end,
				struct declarator *declarator)
{
	for (;;) {
		const struct token *token = parser->next;

		if (skip_qualifier_or_attribute(token) != token) {
			parser->next = skip_qualifier_or_attribute(token);
			continue;
		}
		if (token_is(token, "* &"))
			declarator->type = pointer_to(declarator->type);
		else if (token->kind != TOKEN_WORD && token != macro_end)
			return;
		parser->next++;
		if (token->kind == TOKEN_WORD && find_declared_name(token) == token) {
			declarator->name = token;
			return;
		}
		if (!check_is_macro(&parser->source, token))
			return;
	}
}

/* The first suffix says what the thing is. Later ones only describe an array's elements. */
static void read_suffixes(struct parser *parser, struct declarator *declarator)
{
	const struct token *token = parser->next;

	/* As in zlib's `name OF((int level))`. */
	if (looks_like_macro(token) && token_is(token + 1, "(") && token_is(token + 2, "(") &&
	    skip_qualifier_or_attribute(token) == token) {
		declarator->parameters = token + 2;
		parser->next = token_after(token + 1);
	} else if (token_is(token, "(")) {
		declarator->parameters = token;
		parser->next = token_after(token);
	} else {
		for (; token_is(parser->next, "["); parser->next = token_after(parser->next))
			declarator->type = (struct c_type){ .form = FORM_ARRAY };
		return;
	}
	declarator->result = declarator->type;
	declarator->type = (struct c_type){ .form = FORM_FUNCTION };
}

static void widen(struct c_type *type)
{
	if (type->form == FORM_CHAR ||
	    (type->form == FORM_VALUE && type->code != LTTCTF_TYPE_POINTER))
		type->form = FORM_WIDE;
}

bool declarator_read(struct parser *parser, const struct specifiers *specifiers,
		     struct declarator *declarator)
{
	const struct token *first = parser->next;
	const struct token *closer = NULL;
	const struct token *end = NULL;

	*declarator = (struct declarator){ .type = specifiers->type };
	/* The parts apply to the type from the outside in, so they are read in that order. */
	for (;;) {
		const struct token *inner = NULL;

		read_stars_and_name(parser, specifiers->macro_end, declarator);
		if (!declarator->name && opens_declarator(parser->next)) {
			inner = parser->next;
			parser->next = token_after(inner);
		}
		read_suffixes(parser, declarator);
		if (closer && parser->next != closer)
			return source_expected(&parser->source, parser->next, "\")\"");
		if (!end)
			end = parser->next;
		if (!inner)
			break;
		closer = inner->closer;
		parser->next = inner + 1;
	}
	parser->next = skip_trailing_macros(end);
	if (has_attribute(first, parser->next, WIDENING_ATTRIBUTES)) {
		widen(&declarator->type);
		widen(&declarator->result);
	}
	declarator->has_other_convention =
		specifiers->has_other_convention ||
		has_attribute(first, parser->next, CONVENTION_ATTRIBUTES);
	return !parser->source.error;
}
