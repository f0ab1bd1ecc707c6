/* Splits TSDL text into tokens (appendix C.1), and ends the parse at the first error. */
#ifndef LTTCTF_CTF_TSDL_LEXER_H
#define LTTCTF_CTF_TSDL_LEXER_H

#include <stdbool.h>
#include <stdint.h>

#include "tools/common/arena.h"
#include "tools/ctf/model/error.h"

enum tsdl_token_kind { TSDL_END, TSDL_WORD, TSDL_NUMBER, TSDL_STRING, TSDL_PUNCTUATOR };

struct tsdl_token {
	enum tsdl_token_kind kind;
	const char *start;
	size_t length;
	unsigned int line;
	uint64_t number;
	const char *string; /* with its escapes undone */
};

struct tsdl_lexer {
	const char *at;
	const char *end;
	unsigned int line;
	struct tsdl_token token; /* the next one to be consumed */
	struct arena scratch; /* lasts as long as the parse */
	struct ctf_error error;
};

#define tsdl_fail_at(lexer, ...) ctf_fail(&(lexer)->error, __VA_ARGS__)
#define tsdl_fail(lexer, ...) tsdl_fail_at(lexer, (lexer)->token.line, __VA_ARGS__)
_Noreturn void tsdl_fail_expecting(struct tsdl_lexer *lexer, const char *what);

void tsdl_advance(struct tsdl_lexer *lexer);

/* `text` is a word or a punctuator. The last two consume the token if it matches. */
bool tsdl_is(const struct tsdl_lexer *lexer, const char *text);
bool tsdl_accept(struct tsdl_lexer *lexer, const char *text);
void tsdl_expect(struct tsdl_lexer *lexer, const char *text);

/* `int`, `unsigned`, `const` and the other keywords of which C makes type names. */
bool tsdl_is_type_word(const struct tsdl_lexer *lexer);

/* A word that is not a keyword. */
bool tsdl_is_identifier(const struct tsdl_lexer *lexer);

#endif
