/* C text as tokens, and the first error found in it. */
#ifndef LTTCTF_CTL_CALL_SOURCE_H
#define LTTCTF_CTL_CALL_SOURCE_H

#include <stdbool.h>
#include <stddef.h>

#define MAX_NAME_LENGTH 255

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_LITERAL, TOKEN_PUNCTUATION };

struct token {
	enum token_kind kind;
	char *text;
	unsigned int line;
	unsigned int column;
	const struct token *closer; /* of a ( or a [ */
};

struct source {
	const char *name;
	struct token *tokens; /* the last is a TOKEN_END */
	size_t count;
	size_t capacity;
	char *error;
};

/* Stores the message with the token's position, unless one is stored already. Returns false. */
bool source_fail(struct source *source, const struct token *token, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
bool source_expected(struct source *source, const struct token *token, const char *what);

/* It does not free `error`; the caller does. */
void source_free(struct source *source);

/* Whether the token is one of the choices, which spaces separate. */
bool token_is(const struct token *token, const char *choices);

/* The next token, or for an opening bracket the one after its closer. */
static inline const struct token *token_after(const struct token *token)
{
	return (token->closer ? token->closer : token) + 1;
}

#endif
