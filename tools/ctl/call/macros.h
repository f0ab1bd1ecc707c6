/* Sees past the qualifiers, attributes and macros of a header, without a preprocessor. */
#ifndef LTTCTF_CTL_CALL_MACROS_H
#define LTTCTF_CTL_CALL_MACROS_H

#include "tools/ctl/call/source.h"

#define CONST_WORDS "const __const __const__"
#define ASM_WORDS "asm __asm __asm__"

/* A word in capitals, or one that starts with two underscores. */
bool looks_like_macro(const struct token *token);

/* For a word between a type and the declared name, which is refused if it starts in lower case. */
bool check_is_macro(struct source *source, const struct token *word);

/* Passes one qualifier or attribute that says nothing of how values travel, if there is one. */
const struct token *skip_decoration(const struct token *token);

/* Passes what may follow a declarator, such as `__THROW __nonnull((1))`. */
const struct token *skip_trailing_macros(const struct token *token);

#endif
