#include "tools/ctl/call/macros.h"

#include <ctype.h>
#include <string.h>

#define QUALIFIERS                                                                              \
	"volatile __volatile __volatile__ restrict __restrict __restrict__ __restrict_arr "     \
	"_Nullable _Nonnull _Null_unspecified register static inline __inline __inline__ auto " \
	"_Noreturn noreturn __extension__ __BEGIN_DECLS __END_DECLS " CONST_WORDS
#define ATTRIBUTES "__attribute__ __attribute __declspec _Pragma noexcept throw"

bool looks_like_macro(const struct token *token)
{
	return token->kind == TOKEN_WORD && !token_is(token, ASM_WORDS) &&
	       (strncmp(token->text, "__", 2) == 0 ||
		!strpbrk(token->text, "abcdefghijklmnopqrstuvwxyz"));
}

bool check_is_macro(struct source *source, const struct token *word)
{
	return !islower((unsigned char)word->text[0]) ||
	       source_fail(source, word,
			   "there are too many words here; put a comma after \"%s\", or remove it "
			   "if it is a macro",
			   word->text);
}

static const struct token *skip_word_and_arguments(const struct token *word)
{
	return token_is(word + 1, "(") ? token_after(word + 1) : word + 1;
}

const struct token *skip_qualifier_or_attribute(const struct token *token)
{
	if (token_is(token, QUALIFIERS))
		return token + 1;
	if (token_is(token, "extern"))
		return token + 1 + token_is(token + 1, "\"C\"");
	if (token_is(token, ATTRIBUTES))
		return skip_word_and_arguments(token);
	if (token_is(token, "[") && token_is(token + 1, "["))
		return token_after(token);
	return token;
}

bool has_attribute(const struct token *first, const struct token *end, const char *words)
{
	for (const struct token *token = first; token < end; token = token_after(token)) {
		const struct token *attribute_end = skip_qualifier_or_attribute(token);

		for (const struct token *inner = token; inner < attribute_end; inner++) {
			if (token_is(inner, words))
				return true;
		}
	}
	return false;
}

static const struct token *skip_trailing_macro(const struct token *token)
{
	if (token_is(token, ATTRIBUTES) || looks_like_macro(token))
		return skip_word_and_arguments(token);
	return token_is(token, "[") ? skip_qualifier_or_attribute(token) : token;
}

const struct token *skip_trailing_macros(const struct token *token)
{
	unsigned int line = token[-1].line;
	const struct token *next_line = NULL;

	for (const struct token *next; (next = skip_trailing_macro(token)) != token; token = next) {
		if (!next_line && token->line > line)
			next_line = token;
	}
	/* Semicolons may be left out, so a later line may be the start of the next prototype. */
	if (next_line && !(token_is(token, "; , ) " ASM_WORDS) &&
			   (next_line->column > 1 || next_line->text[0] == '_')))
		return next_line;
	return token;
}
