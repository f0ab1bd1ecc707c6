#include "tools/ctl/call/tokens.h"

#include <ctype.h>
#include <string.h>

#include "tools/common/alloc.h"
#include "tools/common/quote.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* These two come with text that was copied from a web page. */
#define NO_BREAK_SPACE "\xc2\xa0"
#define ZERO_WIDTH_SPACE "\xe2\x80\x8b"

struct scanner {
	struct source *source;
	const char *next;
	struct token position;
	bool line_has_tokens;
};

static size_t prefix_length(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
}

static size_t line_end_length(const char *text)
{
	if (prefix_length(text, "\r\n"))
		return 2;
	return *text == '\n' || *text == '\r';
}

static size_t splice_length(const char *text)
{
	return *text == '\\' && line_end_length(text + 1) ? 1 + line_end_length(text + 1) : 0;
}

static void advance(struct scanner *scanner, size_t length)
{
	for (; length; length--, scanner->next++) {
		bool continues_character = (*scanner->next & 0xc0) == 0x80;

		if (line_end_length(scanner->next) == 1) {
			scanner->position.line++;
			scanner->position.column = 1;
			scanner->line_has_tokens = false;
		} else if (!continues_character) {
			scanner->position.column++;
		}
	}
}

static size_t block_comment_length(const char *text)
{
	const char *end = prefix_length(text, "/*") ? strstr(text + 2, "*/") : NULL;

	return end ? (size_t)(end + 2 - text) : 0;
}

/* An unclosed string ends with its line. */
static size_t quoted_length(const char *text)
{
	size_t length = 1;

	while (text[length] && text[length] != text[0] && !line_end_length(text + length))
		length += text[length] == '\\' && text[length + 1] ? 2 : 1;
	return length + (text[length] == text[0]);
}

static size_t directive_length(const char *text)
{
	const char *at = text;

	while (*at && !line_end_length(at) && !prefix_length(at, "//")) {
		size_t length = *at == '"' ? quoted_length(at) : splice_length(at);

		if (prefix_length(at, "/*")) {
			length = block_comment_length(at);
			if (!length)
				break;
		}
		at += length ? length : 1;
	}
	return (size_t)(at - text);
}

static size_t blank_length(const struct scanner *scanner)
{
	const char *text = scanner->next;

	if (isspace((unsigned char)*text))
		return 1;
	if (prefix_length(text, "//"))
		return strcspn(text, "\r\n");
	if (*text == '#' && !scanner->line_has_tokens)
		return directive_length(text);
	/* At most one of these applies. */
	return block_comment_length(text) + splice_length(text) +
	       prefix_length(text, BYTE_ORDER_MARK) + prefix_length(text, NO_BREAK_SPACE) +
	       prefix_length(text, ZERO_WIDTH_SPACE);
}

static void add_token(struct scanner *scanner, enum token_kind kind, size_t length)
{
	struct source *source = scanner->source;
	struct token token = scanner->position;

	token.kind = kind;
	token.text = must_have(strndup(scanner->next, length));
	source->tokens = xgrow(source->tokens, &source->capacity, source->count + 1, sizeof(token));
	source->tokens[source->count++] = token;
	advance(scanner, length);
	scanner->line_has_tokens = true;
}

static bool read_token(struct scanner *scanner)
{
	const char *text = scanner->next;
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	if (length > MAX_NAME_LENGTH)
		return source_fail(scanner->source, &scanner->position,
				   "the name \"%.20s...\" is too long; the limit is %d bytes", text,
				   MAX_NAME_LENGTH);
	if (prefix_length(text, "/*"))
		return source_fail(scanner->source, &scanner->position,
				   "this comment never ends; add its */");
	if (length)
		add_token(scanner, isdigit((unsigned char)*text) ? TOKEN_LITERAL : TOKEN_WORD,
			  length);
	else if (*text == '"' || *text == '\'')
		add_token(scanner, TOKEN_LITERAL, quoted_length(text));
	else if (prefix_length(text, "..."))
		add_token(scanner, TOKEN_PUNCTUATION, strlen("..."));
	else
		add_token(scanner, TOKEN_PUNCTUATION,
			  printable_length(text) ? printable_length(text) : 1);
	return true;
}

static bool pair_brackets(struct source *source)
{
	/* Until it is closed, an opener's `closer` leads to the opener around it. */
	struct token *open = NULL;

	for (struct token *token = source->tokens; token->kind != TOKEN_END; token++) {
		struct token *opener = open;

		if (token_is(token, "( [")) {
			token->closer = open;
			open = token;
		} else if (token_is(token, ") ]")) {
			if (!opener)
				return source_fail(source, token,
						   "this %s closes nothing; remove it",
						   token->text);
			if (token_is(opener, "(") != token_is(token, ")"))
				break;
			open = (struct token *)opener->closer;
			opener->closer = token;
		}
	}
	return !open || source_fail(source, open, "this %s is never closed; add its %s", open->text,
				    token_is(open, "(") ? ")" : "]");
}

bool tokens_read(struct source *source, const char *text)
{
	struct scanner scanner = {
		.source = source,
		.next = text + prefix_length(text, BYTE_ORDER_MARK),
		.position = { .line = 1, .column = 1 },
	};

	while (*scanner.next) {
		size_t blank = blank_length(&scanner);

		if (blank)
			advance(&scanner, blank);
		else if (!read_token(&scanner))
			return false;
	}
	add_token(&scanner, TOKEN_END, 0);
	return pair_brackets(source);
}
