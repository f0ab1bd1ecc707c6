#include "tools/ctf/tsdl/basic-types.h"

#include <string.h>

static unsigned int get_size(const struct tsdl_attributes *list, const char *name,
			     unsigned int highest)
{
	unsigned int size = tsdl_get_number(list, name, 1, highest, 0);

	if (!size)
		tsdl_fail_at(list->lexer, list->line, "the type lacks its %s", name);
	return size;
}

static const struct ctf_type *make_number(struct tsdl_parser *parser,
					  const struct tsdl_attributes *list, struct ctf_type *type)
{
	const struct tsdl_value *align = tsdl_attribute(list, "align");

	type->align = type->kind == CTF_INTEGER && type->integer.size % 8 ? 1 : 8;
	if (align)
		type->align = tsdl_alignment(&parser->lexer, align);
	type->byte_order = tsdl_get_byte_order(list);
	return tsdl_make_type(parser, type);
}

static const char *get_clock(struct tsdl_parser *parser, const struct tsdl_attributes *list)
{
	const char *map = tsdl_get_text(list, "map");
	const char *last = map ? strrchr(map, '.') : NULL;
	size_t prefix = strlen("clock.");

	if (!map)
		return NULL;
	if (!last || strncmp(map, "clock.", prefix) != 0 || last <= map + prefix ||
	    strcmp(last, ".value") != 0)
		tsdl_fail_at(list->lexer, list->line, "map must look like clock.NAME.value");
	return arena_text(&parser->metadata->arena, map + prefix, last - map - prefix);
}

const struct ctf_type *tsdl_make_integer(struct tsdl_parser *parser, struct tsdl_attributes list)
{
	struct ctf_type type = { .kind = CTF_INTEGER };

	type.integer.size = get_size(&list, "size", CTF_MAX_NUMBER_BITS);
	type.integer.base = tsdl_get_base(&list);
	type.integer.is_signed = tsdl_get_boolean(&list, "signed");
	type.integer.is_text = tsdl_get_is_text(&list);
	type.integer.clock = get_clock(parser, &list);
	return make_number(parser, &list, &type);
}

const struct ctf_type *tsdl_make_float(struct tsdl_parser *parser, struct tsdl_attributes list)
{
	struct ctf_type type = { .kind = CTF_FLOAT };

	type.floating.exponent_bits = get_size(&list, "exp_dig", CTF_MAX_EXPONENT_BITS);
	type.floating.mantissa_bits = get_size(&list, "mant_dig", CTF_MAX_NUMBER_BITS);
	return make_number(parser, &list, &type);
}

static const char *parse_label(struct tsdl_parser *parser)
{
	const struct tsdl_token token = parser->lexer.token;
	struct arena *arena = &parser->metadata->arena;

	if (token.kind != TSDL_STRING && token.kind != TSDL_WORD)
		tsdl_fail_expecting(&parser->lexer, "a label");
	tsdl_advance(&parser->lexer);
	if (token.kind == TSDL_STRING)
		return arena_strdup(arena, token.string);
	return arena_text(arena, token.start, token.length);
}

const struct ctf_type *tsdl_parse_enumerators(struct tsdl_parser *parser,
					      const struct ctf_type *container)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct ctf_type type = { .kind = CTF_ENUM, .align = container->align };
	struct ctf_mapping *mappings = NULL;
	struct tsdl_value high = { .number = -1 };
	__int128_t lowest;
	__int128_t highest;
	size_t count = 0;

	if (container->kind != CTF_INTEGER || container->integer.size > 64)
		tsdl_fail(lexer, "an enumeration's container must be an integer of up to 64 bits");
	highest = ((__int128_t)1 << (container->integer.size - container->integer.is_signed)) - 1;
	lowest = container->integer.is_signed ? -highest - 1 : 0;
	tsdl_expect(lexer, "{");
	do {
		struct tsdl_value low = { .line = lexer->token.line, .number = high.number + 1 };
		const char *label = parse_label(parser);
		bool has_value = tsdl_accept(lexer, "=");

		if (has_value)
			low = tsdl_parse_value(lexer);
		high = has_value && tsdl_accept(lexer, "...") ? tsdl_parse_value(lexer) : low;
		low.name = high.name = label;
		tsdl_number(lexer, &high, lowest, highest);
		tsdl_number(lexer, &low, lowest, highest);
		if (low.number > high.number)
			tsdl_fail(lexer, "the range of %s ends before it starts", label);
		mappings =
			arena_extend(&parser->metadata->arena, mappings, count, sizeof(*mappings));
		mappings[count++] =
			(struct ctf_mapping){ label, (uint64_t)low.number, (uint64_t)high.number };
	} while (tsdl_accept(lexer, ",") && !tsdl_is(lexer, "}"));
	tsdl_expect(lexer, "}");
	type.enumeration.container = container;
	type.enumeration.mappings = mappings;
	type.enumeration.count = count;
	return tsdl_make_type(parser, &type);
}
