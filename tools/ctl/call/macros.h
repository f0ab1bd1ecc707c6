/* Skips the qualifiers, attributes and macros of a header, without a preprocessor. */
#ifndef LTTCTF_CTL_CALL_MACROS_H
#define LTTCTF_CTL_CALL_MACROS_H

#include "tools/ctl/call/source.h"

#define CONST_WORDS "const __const __const__"
#define ASM_WORDS "asm __asm __asm__"

/* Attributes that change how values are passed: a vector or mode(TI), and a calling convention. */
#define WIDENING_ATTRIBUTES "vector_size __vector_size__ ext_vector_type neon_vector_type TI __TI__"
#define CONVENTION_ATTRIBUTES                                                        \
	"ms_abi __ms_abi__ vectorcall regcall swiftcall preserve_most preserve_all " \
	"aarch64_vector_pcs"

/* A word in capitals, or one that starts with two underscores. */
bool looks_like_macro(const struct token *token);

/* Checks a word between a type and the declared name. It fails if that starts in lower case. */
bool check_is_macro(struct source *source, const struct token *word);

/* Returns `token` itself if it starts neither. */
const struct token *skip_qualifier_or_attribute(const struct token *token);

/* Whether an attribute before `end`, outside parameter lists, holds one of the words. */
bool has_attribute(const struct token *first, const struct token *end, const char *words);

/* Skips what may follow a declarator, such as `__THROW __nonnull((1))`. */
const struct token *skip_trailing_macros(const struct token *token);

#endif
