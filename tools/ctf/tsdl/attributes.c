#include "tools/ctf/tsdl/attributes.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <uuid/uuid.h>

#include "tools/ctf/model/limits.h"

struct keyword {
	const char *word;
	int meaning;
};

const char *tsdl_parse_path(struct tsdl_lexer *lexer)
{
	char path[CTF_MAX_TYPE_NAME];
	size_t length = 0;

	do {
		if (lexer->token.kind != TSDL_WORD)
			tsdl_fail_expecting(lexer, "a name");
		if (lexer->token.length >= sizeof(path) - length)
			tsdl_fail(lexer, "the name is longer than the limit of %zu bytes",
				  sizeof(path));
		memcpy(path + length, lexer->token.start, lexer->token.length);
		length += lexer->token.length;
		path[length++] = '.';
		tsdl_advance(lexer);
	} while (tsdl_accept(lexer, ".") || tsdl_accept(lexer, "->"));
	return arena_text(&lexer->scratch, path, length - 1);
}

struct tsdl_value tsdl_parse_value(struct tsdl_lexer *lexer)
{
	struct tsdl_value value = { .line = lexer->token.line, .name = "the value" };
	size_t parentheses = 0;
	bool is_negative = false;
	bool has_sign = false;

	for (;; parentheses++) {
		has_sign |= tsdl_is(lexer, "-") || tsdl_is(lexer, "+");
		if (!tsdl_accept(lexer, "+"))
			is_negative ^= tsdl_accept(lexer, "-");
		if (!tsdl_accept(lexer, "("))
			break;
	}
	if (lexer->token.kind == TSDL_NUMBER) {
		value.number = is_negative ? -(__int128_t)lexer->token.number : lexer->token.number;
		tsdl_advance(lexer);
	} else if (!has_sign && lexer->token.kind == TSDL_STRING) {
		value.kind = TSDL_IS_STRING;
		value.text = lexer->token.string;
		tsdl_advance(lexer);
	} else if (!has_sign && lexer->token.kind == TSDL_WORD) {
		value.kind = TSDL_IS_PATH;
		value.text = tsdl_parse_path(lexer);
	} else {
		tsdl_fail_expecting(lexer, has_sign ? "a number" : "a number, a string or a name");
	}
	while (parentheses--)
		tsdl_expect(lexer, ")");
	return value;
}

__int128_t tsdl_number(struct tsdl_lexer *lexer, const struct tsdl_value *value, __int128_t lowest,
		       __int128_t highest)
{
	if (value->kind != TSDL_IS_NUMBER || value->number < lowest || value->number > highest)
		tsdl_fail_at(lexer, value->line, "%s must be a number from %lld to %llu",
			     value->name, (long long)lowest, (unsigned long long)highest);
	return value->number;
}

unsigned int tsdl_alignment(struct tsdl_lexer *lexer, const struct tsdl_value *value)
{
	if (value->kind != TSDL_IS_NUMBER || value->number < 1 ||
	    value->number > CTF_MAX_ALIGNMENT || value->number & (value->number - 1))
		tsdl_fail_at(lexer, value->line, "an alignment must be a power of two, up to %d",
			     CTF_MAX_ALIGNMENT);
	return (unsigned int)value->number;
}

const struct tsdl_value *tsdl_attribute(const struct tsdl_attributes *list, const char *name)
{
	const struct tsdl_value *found = NULL;

	for (size_t i = 0; i < list->count; i++) {
		if (strcmp(list->items[i].name, name) != 0)
			continue;
		if (found)
			tsdl_fail_at(list->lexer, list->items[i].line, "%s is set twice", name);
		found = &list->items[i];
	}
	return found;
}

__int128_t tsdl_get_number(const struct tsdl_attributes *list, const char *name, __int128_t lowest,
			   __int128_t highest, __int128_t fallback)
{
	const struct tsdl_value *value = tsdl_attribute(list, name);

	return value ? tsdl_number(list->lexer, value, lowest, highest) : fallback;
}

const char *tsdl_get_text(const struct tsdl_attributes *list, const char *name)
{
	const struct tsdl_value *value = tsdl_attribute(list, name);

	if (value && !value->text)
		tsdl_fail_at(list->lexer, value->line, "%s must be a string or a name", name);
	return value ? value->text : NULL;
}

const struct ctf_type *tsdl_get_structure(const struct tsdl_attributes *list, const char *name)
{
	const struct tsdl_value *value = tsdl_attribute(list, name);

	if (value && (!value->type || value->type->kind != CTF_STRUCT))
		tsdl_fail_at(list->lexer, value->line,
			     "%s must be given a structure with :=", name);
	return value ? value->type : NULL;
}

bool tsdl_get_uuid(const struct tsdl_attributes *list, uint8_t uuid[CTF_UUID_SIZE])
{
	const struct tsdl_value *value = tsdl_attribute(list, "uuid");

	if (value && (value->kind != TSDL_IS_STRING || uuid_parse(value->text, uuid) != 0))
		tsdl_fail_at(list->lexer, value->line,
			     "uuid must be a string of hexadecimal digits, grouped 8-4-4-4-12");
	return value;
}

static int get_keyword(const struct tsdl_attributes *list, const char *name,
		       const struct keyword *keywords, const char *summary)
{
	const struct tsdl_value *value = tsdl_attribute(list, name);
	char digits[4] = "";

	if (!value)
		return 0;
	if (value->kind == TSDL_IS_NUMBER && value->number >= 0 && value->number < 100)
		snprintf(digits, sizeof(digits), "%u", (uint8_t)value->number);
	for (; keywords->word; keywords++) {
		if (strcasecmp(keywords->word,
			       value->kind == TSDL_IS_PATH ? value->text : digits) == 0)
			return keywords->meaning;
	}
	tsdl_fail_at(list->lexer, value->line, "%s must be %s, without quotes", name, summary);
}

bool tsdl_get_boolean(const struct tsdl_attributes *list, const char *name)
{
	static const struct keyword keywords[] = {
		{ "true", 1 }, { "1", 1 }, { "false", 0 }, { "0", 0 }, { 0 },
	};

	return get_keyword(list, name, keywords, "true or false");
}

enum ctf_byte_order tsdl_get_byte_order(const struct tsdl_attributes *list)
{
	static const struct keyword keywords[] = {
		{ "native", CTF_NATIVE },
		{ "le", CTF_LITTLE_ENDIAN },
		{ "be", CTF_BIG_ENDIAN },
		{ "network", CTF_BIG_ENDIAN },
		{ 0 },
	};

	return get_keyword(list, "byte_order", keywords, "le, be, network or native");
}

unsigned int tsdl_get_base(const struct tsdl_attributes *list)
{
	static const struct keyword keywords[] = {
		{ "decimal", 0 },
		{ "dec", 0 },
		{ "d", 0 },
		{ "i", 0 },
		{ "u", 0 },
		{ "10", 0 },
		{ "hexadecimal", 16 },
		{ "hex", 16 },
		{ "x", 16 },
		{ "p", 16 },
		{ "16", 16 },
		{ "octal", 8 },
		{ "oct", 8 },
		{ "o", 8 },
		{ "8", 8 },
		{ "binary", 2 },
		{ "b", 2 },
		{ "2", 2 },
		{ 0 },
	};

	return get_keyword(list, "base", keywords, "2, 8, 10, 16 or a name for one of them");
}

bool tsdl_get_is_text(const struct tsdl_attributes *list)
{
	static const struct keyword keywords[] = {
		{ "none", 0 }, { "UTF8", 1 }, { "ASCII", 1 }, { 0 }
	};

	return get_keyword(list, "encoding", keywords, "none, UTF8 or ASCII");
}
