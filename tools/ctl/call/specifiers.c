#include "tools/ctl/call/specifiers.h"

#include <limits.h>

#include <lttctf/abi.h>

#include "tools/ctl/call/macros.h"

#define SIGNED_WORDS "signed __signed __signed__"
#define MODIFIERS "short long unsigned " SIGNED_WORDS
#define WIDE_WORDS "_Complex __complex__ _Imaginary __int128 __float128 _Float128 _Float16"
#define BASE_WORDS "void char int float double"
#define TAG_WORDS "struct union enum"
#define TYPE_WORDS BASE_WORDS " " MODIFIERS " " WIDE_WORDS " " TAG_WORDS

/* Far more than a header needs. It keeps the time linear in the length of the text. */
#define MAX_LOOKAHEAD 32

/* The specifiers that have been read so far. */
struct specifier_words {
	const struct token *first; /* of those that give the type */
	const struct token *base;
	const struct token *sign;
	const struct token *unknown;
	const struct token *macro_end; /* the ) of a macro around the type */
	unsigned int shorts;
	unsigned int longs;
	bool is_wide;
	bool is_const;
};

bool opens_declarator(const struct token *token)
{
	if (!token_is(token, "("))
		return false;
	if (token_is(token + 1, "* & ("))
		return true;
	return token[1].kind == TOKEN_WORD && token_is(token_after(token), "(");
}

const struct token *find_declared_name(const struct token *first)
{
	const struct token *token = first;
	const struct token *name = NULL;

	while (token - first < MAX_LOOKAHEAD) {
		const struct token *next = skip_qualifier_or_attribute(token);

		if (next != token) {
			token = next;
			continue;
		}
		if (token->kind != TOKEN_WORD || token_is(token, ASM_WORDS))
			break;
		if (token_is(token, TYPE_WORDS))
			return NULL;
		if (!name || looks_like_macro(name) || !looks_like_macro(token) ||
		    (token_is(token + 1, "(") && !token_is(token + 2, "(")))
			name = token;
		token++;
	}
	/* In zlib's `name OF((int))`, the brackets are the macro's. */
	if (name && name + 2 == token && token_is(token, "(") && token_is(token + 1, "("))
		return name;
	return token_is(token, "* &") || opens_declarator(token) ? NULL : name;
}

static bool skip_body(struct parser *parser)
{
	const struct token *opener = parser->next;
	size_t depth = 0;

	do {
		if (parser->next->kind == TOKEN_END)
			return source_fail(&parser->source, opener,
					   "this { is never closed; add its }");
		depth += token_is(parser->next, "{");
		depth -= token_is(parser->next, "}");
		parser->next = token_after(parser->next);
	} while (depth);
	return true;
}

static bool read_type_word(struct parser *parser, struct specifier_words *words)
{
	const struct token *word = parser->next++;
	const struct token **slot = token_is(word, MODIFIERS) ? &words->sign : &words->base;

	if (!words->first)
		words->first = word;
	if (token_is(word, "short long complex " WIDE_WORDS)) {
		words->shorts += token_is(word, "short");
		words->longs += token_is(word, "long");
		words->is_wide |= !token_is(word, "short long");
		return true;
	}
	if (*slot)
		return source_fail(
			&parser->source, word,
			"\"%s\" cannot follow \"%s\"; is a comma or a semicolon missing?",
			word->text, (*slot)->text);
	*slot = word;
	if (!token_is(word, TAG_WORDS))
		return true;
	parser->next = skip_qualifier_or_attribute(parser->next);
	parser->next += parser->next->kind == TOKEN_WORD;
	return !token_is(parser->next, "{") || skip_body(parser);
}

static bool is_known_name(const struct parser *parser, const struct token *word)
{
	return type_named(parser->typedefs, word->text).form != FORM_UNKNOWN;
}

/* Whether `word(...)` is a macro before the declared name, as in `DEPRECATED("old") int f()`. */
static bool is_macro_call(const struct token *word, const struct specifier_words *words)
{
	const struct token *after;

	if (!token_is(word + 1, "(") || opens_declarator(word + 1))
		return false;
	after = token_after(word + 1);
	if (after->kind != TOKEN_WORD && !token_is(after, "*"))
		return false;
	if (!words->first && !words->unknown)
		return looks_like_macro(word) || after->line == word->line;
	return looks_like_macro(word) && !looks_like_macro(after) &&
	       skip_qualifier_or_attribute(after) == after && after->line == word->line;
}

/* Whether the macro stands for the type that it is given, as `PyAPI_FUNC(int)` does. */
static bool holds_type(const struct token *opener, const struct specifier_words *words)
{
	const struct token *token = opener + 1;

	while (token->kind == TOKEN_WORD || token_is(token, "*"))
		token++;
	return !words->first && token > opener + 1 && token == opener->closer &&
	       !token_is(token + 1, TYPE_WORDS " " CONST_WORDS);
}

/* Returns false at the first word that is no specifier, and on an error. */
static bool read_word(struct parser *parser, struct specifier_words *words)
{
	const struct token *word = parser->next;
	bool has_type = words->first || words->unknown;

	if (word->kind != TOKEN_WORD)
		return false;
	if (token_is(word, TYPE_WORDS) ||
	    (token_is(word, "complex") && words->base && token_is(words->base, "float double")) ||
	    (token_is(word, "complex") && token_is(word + 1, "float double long")) ||
	    (!words->first && is_known_name(parser, word) &&
	     !(has_type && token_is(word + 1, "(") && !opens_declarator(word + 1))))
		return read_type_word(parser, words);
	if (is_macro_call(word, words)) {
		if (holds_type(word + 1, words)) {
			words->macro_end = word[1].closer;
			parser->next = word + 2;
		} else {
			parser->next = token_after(word + 1);
		}
		return true;
	}
	if (has_type && find_declared_name(word) == word)
		return false;
	if (words->first && !check_is_macro(&parser->source, word))
		return false;
	/* In `unsigned __int64 n`, the unknown word is the type and not a macro to skip. */
	if (words->sign && !words->base && !words->shorts && !words->longs) {
		words->first = words->base = word;
		words->sign = NULL;
	}
	if (!words->unknown || looks_like_macro(words->unknown) || !looks_like_macro(word))
		words->unknown = word;
	parser->next++;
	return true;
}

static struct c_type integer(size_t bytes, bool is_signed)
{
	return (struct c_type){ FORM_VALUE, LTTCTF_INTEGER_TYPE_(bytes, is_signed), false };
}

static bool is_valid(const struct specifier_words *words)
{
	const struct token *base = words->base;

	if (!base || token_is(base, "int"))
		return words->shorts ? words->shorts == 1 && !words->longs : words->longs <= 2;
	return !words->shorts && (!words->sign || token_is(base, "char")) &&
	       words->longs <= token_is(base, "double");
}

static struct c_type type_of(const struct parser *parser, const struct specifier_words *words)
{
	const struct token *base = words->base;
	bool is_signed = !words->sign || token_is(words->sign, SIGNED_WORDS);

	if (!words->first)
		return (struct c_type){ .form = FORM_UNKNOWN };
	if (words->is_wide || (base && token_is(base, "double") && words->longs))
		return (struct c_type){ .form = FORM_WIDE };
	if (words->shorts || words->longs)
		return integer(words->shorts ? sizeof(short) : sizeof(long), is_signed);
	if (!base || token_is(base, "int enum"))
		return integer(sizeof(int), is_signed);
	if (token_is(base, "char") && words->sign)
		return integer(1, is_signed);
	if (token_is(base, "char"))
		return (struct c_type){ FORM_CHAR, LTTCTF_INTEGER_TYPE_(1, CHAR_MIN < 0), false };
	if (token_is(base, "float"))
		return (struct c_type){ FORM_VALUE, LTTCTF_TYPE_FLOAT, false };
	if (token_is(base, "double"))
		return (struct c_type){ FORM_VALUE, LTTCTF_TYPE_DOUBLE, false };
	if (token_is(base, "void struct union"))
		return (struct c_type){ .form = token_is(base, "void") ? FORM_VOID :
									 FORM_AGGREGATE };
	return type_named(parser->typedefs, base->text);
}

bool specifiers_read(struct parser *parser, struct specifiers *specifiers)
{
	const struct token *first = parser->next;
	struct specifier_words words = { 0 };

	*specifiers = (struct specifiers){ 0 };
	for (;;) {
		const struct token *token = parser->next;

		words.is_const |= token_is(token, CONST_WORDS);
		specifiers->is_typedef |= token_is(token, "typedef");
		if (token_is(token, "typedef") || token == words.macro_end)
			parser->next++;
		else if (skip_qualifier_or_attribute(token) != token)
			parser->next = skip_qualifier_or_attribute(token);
		else if (!read_word(parser, &words))
			break;
	}
	specifiers->type_word = words.first ? words.first : words.unknown;
	if (!specifiers->type_word)
		return source_expected(&parser->source, parser->next, "a type");
	if (!is_valid(&words))
		source_fail(&parser->source, words.first,
			    "these words make no C type; check them against the header");
	words.is_wide |= has_attribute(first, parser->next, WIDENING_ATTRIBUTES);
	specifiers->has_other_convention =
		has_attribute(first, parser->next, CONVENTION_ATTRIBUTES);
	specifiers->type = type_of(parser, &words);
	if (specifiers->type.form == FORM_CHAR)
		specifiers->type.is_const |= words.is_const;
	if (words.macro_end && words.macro_end > parser->next)
		specifiers->macro_end = words.macro_end;
	return !parser->source.error;
}
