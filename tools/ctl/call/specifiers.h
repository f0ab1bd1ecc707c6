/* Reads the words that open a declaration, such as `SQLITE_API const unsigned char`. */
#ifndef LTTCTF_CTL_CALL_SPECIFIERS_H
#define LTTCTF_CTL_CALL_SPECIFIERS_H

#include "tools/ctl/call/known-types.h"
#include "tools/ctl/call/source.h"

struct parser {
	struct source source;
	const struct token *next;
	struct typedefs *typedefs;
};

struct specifiers {
	struct c_type type;
	const struct token *type_word;
	const struct token *macro_end; /* a ) still to come, as in `PyAPI_FUNC(char *)` */
	bool is_typedef;
	bool has_other_convention;
};

/* Stops at the declared name, or at the * or ( before it. */
bool specifiers_read(struct parser *parser, struct specifiers *specifiers);

/* Whether this ( holds a declarator, as in `(*name)` and `(name)(int)`, and not parameters. */
bool opens_declarator(const struct token *token);

/* Returns the declared name in a run of words such as `CALLCONV name UNUSED`, or NULL. */
const struct token *find_declared_name(const struct token *first);

#endif
