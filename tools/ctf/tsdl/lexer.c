#include "tools/ctf/tsdl/lexer.h"

#include <string.h>

#include "tools/common/alloc.h"

#define MAX_QUOTED_LENGTH 40

void tsdl_fail_expecting(struct tsdl_lexer *lexer, const char *what)
{
	const struct tsdl_token *token = &lexer->token;

	if (token->kind == TSDL_END)
		tsdl_fail(lexer, "expected %s, but the text ends", what);
	tsdl_fail(lexer, "expected %s, but found `%.*s`", what,
		  (int)(token->length < MAX_QUOTED_LENGTH ? token->length : MAX_QUOTED_LENGTH),
		  token->start);
}

static int peek(const struct tsdl_lexer *lexer, size_t ahead)
{
	return (size_t)(lexer->end - lexer->at) > ahead ? (unsigned char)lexer->at[ahead] : -1;
}

static unsigned int digit_value(int ch)
{
	if (ch >= '0' && ch <= '9')
		return ch - '0';
	ch |= 0x20;
	return ch >= 'a' && ch <= 'z' ? ch - 'a' + 10 : 99;
}

static bool is_word_char(int ch)
{
	return digit_value(ch) < 36 || ch == '_' || ch >= 0x80;
}

static void skip_comment(struct tsdl_lexer *lexer)
{
	unsigned int line = lexer->line;

	for (lexer->at += 2; peek(lexer, 0) != '*' || peek(lexer, 1) != '/'; lexer->at++) {
		if (peek(lexer, 0) < 0)
			tsdl_fail_at(lexer, line, "the comment never ends");
		lexer->line += *lexer->at == '\n';
	}
	lexer->at += 2;
}

static void skip_blanks(struct tsdl_lexer *lexer)
{
	for (;;) {
		int ch = peek(lexer, 0);

		if (ch == ' ' || (ch >= '\t' && ch <= '\r')) {
			lexer->line += ch == '\n';
			lexer->at++;
		} else if (ch == '/' && peek(lexer, 1) == '*') {
			skip_comment(lexer);
		} else if (ch == '/' && peek(lexer, 1) == '/') {
			while (peek(lexer, 0) >= 0 && *lexer->at != '\n')
				lexer->at++;
		} else {
			return;
		}
	}
}

static bool skip_unsigned_suffix(struct tsdl_lexer *lexer)
{
	bool has_suffix = (peek(lexer, 0) | 0x20) == 'u';

	lexer->at += has_suffix;
	return has_suffix;
}

static void skip_suffix(struct tsdl_lexer *lexer)
{
	bool is_unsigned = skip_unsigned_suffix(lexer);

	if ((peek(lexer, 0) | 0x20) == 'l')
		lexer->at += 1 + (peek(lexer, 1) == peek(lexer, 0));
	if (!is_unsigned)
		skip_unsigned_suffix(lexer);
}

static void scan_number(struct tsdl_lexer *lexer)
{
	unsigned int base = *lexer->at == '0' ? 8 : 10;
	uint64_t value = 0;

	if (base == 8 && (peek(lexer, 1) | 0x20) == 'x' && digit_value(peek(lexer, 2)) < 16) {
		base = 16;
		lexer->at += 2;
	}
	for (; digit_value(peek(lexer, 0)) < base; lexer->at++) {
		if (__builtin_mul_overflow(value, base, &value) ||
		    __builtin_add_overflow(value, digit_value(*lexer->at), &value))
			tsdl_fail(lexer, "the number does not fit in 64 bits");
	}
	skip_suffix(lexer);
	if (is_word_char(peek(lexer, 0)))
		tsdl_fail(lexer, "a number cannot contain `%c`", *lexer->at);
	lexer->token.number = value;
}

/* Reads digits only while the value stays within `largest`, so "\x0231" is "#1". */
static uint32_t scan_digits(struct tsdl_lexer *lexer, unsigned int base, int digits,
			    uint32_t largest)
{
	uint32_t value = 0;

	if (digit_value(peek(lexer, 0)) >= base)
		tsdl_fail(lexer, "the string has an unknown escape sequence");
	while (digits-- && digit_value(peek(lexer, 0)) < base &&
	       value * base + digit_value(*lexer->at) <= largest)
		value = value * base + digit_value(*lexer->at++);
	return value;
}

static char *put_utf8(char *out, uint32_t code)
{
	int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*out++ = (char)(following ? 0xff80 >> following | code >> 6 * following : code);
	while (following--)
		*out++ = (char)(0x80 | (code >> 6 * following & 0x3f));
	return out;
}

static uint32_t scan_code_point(struct tsdl_lexer *lexer, int digits)
{
	const char *start = lexer->at;
	uint32_t code = scan_digits(lexer, 16, digits, 0x10ffff);

	if (lexer->at - start != digits)
		tsdl_fail(lexer, "the escape sequence needs %d digits, of at most 10ffff", digits);
	return code;
}

static char *scan_escape(struct tsdl_lexer *lexer, char *out)
{
	static const char letters[] = "'\"?\\abfnrtv";
	static const char meanings[] = "'\"?\\\a\b\f\n\r\t\v";
	int ch = peek(lexer, 0);
	const char *simple = ch > 0 ? strchr(letters, ch) : NULL;

	lexer->at += simple || ch == 'x' || (ch | 0x20) == 'u';
	if ((ch | 0x20) == 'u')
		return put_utf8(out, scan_code_point(lexer, ch == 'u' ? 4 : 8));
	if (simple)
		*out = meanings[simple - letters];
	else
		*out = (char)(ch == 'x' ? scan_digits(lexer, 16, 8, 0xff) :
					  scan_digits(lexer, 8, 3, 0xff));
	return out + 1;
}

static void scan_quoted(struct tsdl_lexer *lexer)
{
	char quote = *lexer->at++;
	size_t length = 0;
	char *out;

	for (; peek(lexer, length) != quote; length += 1 + (lexer->at[length] == '\\')) {
		if (peek(lexer, length) < 0)
			lexer->at = lexer->end;
		if (peek(lexer, length) < 0 || lexer->at[length] == '\n')
			tsdl_fail(lexer, "the string does not end on its line");
	}
	if (quote == '\'' && !length)
		tsdl_fail(lexer, "the character constant is empty");
	lexer->token.string = out = arena_alloc(&lexer->scratch, length + 1);
	while (*lexer->at != quote) {
		if (*lexer->at++ == '\\')
			out = scan_escape(lexer, out);
		else
			*out++ = lexer->at[-1];
	}
	lexer->at++;
	lexer->token.kind = quote == '"' ? TSDL_STRING : TSDL_NUMBER;
	lexer->token.number = (unsigned char)lexer->token.string[0];
}

static bool is_universal_name(const struct tsdl_lexer *lexer)
{
	return peek(lexer, 0) == '\\' && (peek(lexer, 1) | 0x20) == 'u' &&
	       digit_value(peek(lexer, 2)) < 16;
}

static void scan_punctuator(struct tsdl_lexer *lexer)
{
	int ch = peek(lexer, 0);

	if (ch == '.' && peek(lexer, 1) == '.' && peek(lexer, 2) == '.')
		lexer->at += 3;
	else if ((ch == ':' && peek(lexer, 1) == '=') || (ch == '-' && peek(lexer, 1) == '>'))
		lexer->at += 2;
	else if (ch && strchr("[](){}.*+-<>:;=,", ch))
		lexer->at++;
	else
		tsdl_fail(lexer, "the character 0x%02x cannot stand here", ch);
}

void tsdl_advance(struct tsdl_lexer *lexer)
{
	struct tsdl_token *token = &lexer->token;
	int ch;

	skip_blanks(lexer);
	*token = (struct tsdl_token){ .start = lexer->at, .line = lexer->line };
	if (peek(lexer, 0) == 'L' && (peek(lexer, 1) == '"' || peek(lexer, 1) == '\''))
		lexer->at++;
	ch = peek(lexer, 0);
	if (ch == '"' || ch == '\'') {
		scan_quoted(lexer);
	} else if (digit_value(ch) < 10) {
		token->kind = TSDL_NUMBER;
		scan_number(lexer);
	} else if (is_word_char(ch) || is_universal_name(lexer)) {
		token->kind = TSDL_WORD;
		while (is_word_char(peek(lexer, 0)) || is_universal_name(lexer))
			lexer->at++;
	} else if (ch >= 0) {
		token->kind = TSDL_PUNCTUATOR;
		scan_punctuator(lexer);
	}
	token->length = lexer->at - token->start;
}

bool tsdl_is(const struct tsdl_lexer *lexer, const char *text)
{
	const struct tsdl_token *token = &lexer->token;

	return token->length && *token->start == *text && strlen(text) == token->length &&
	       memcmp(token->start, text, token->length) == 0;
}

bool tsdl_accept(struct tsdl_lexer *lexer, const char *text)
{
	if (!tsdl_is(lexer, text))
		return false;
	tsdl_advance(lexer);
	return true;
}

void tsdl_expect(struct tsdl_lexer *lexer, const char *text)
{
	char quoted[16];

	if (tsdl_accept(lexer, text))
		return;
	snprintf(quoted, sizeof(quoted), "`%s`", text);
	tsdl_fail_expecting(lexer, quoted);
}

static bool is_one_of(const struct tsdl_lexer *lexer, const char *const *words, size_t count)
{
	while (count--) {
		if (tsdl_is(lexer, words[count]))
			return true;
	}
	return false;
}

bool tsdl_is_type_word(const struct tsdl_lexer *lexer)
{
	static const char *const words[] = { "const", "char",	  "double",    "float",	   "int",
					     "long",  "short",	  "signed",    "unsigned", "void",
					     "_Bool", "_Complex", "_Imaginary" };

	return is_one_of(lexer, words, ARRAY_SIZE(words));
}

bool tsdl_is_identifier(const struct tsdl_lexer *lexer)
{
	static const char *const words[] = { "align",	"clock",	  "enum",    "env",
					     "event",	"floating_point", "integer", "stream",
					     "string",	"struct",	  "trace",   "typealias",
					     "typedef", "variant" };

	return lexer->token.kind == TSDL_WORD && !tsdl_is_type_word(lexer) &&
	       !is_one_of(lexer, words, ARRAY_SIZE(words));
}
