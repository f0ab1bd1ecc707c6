/* Reads what follows the specifiers: a name amid stars, brackets and parameter lists. */
#ifndef LTTCTF_CTL_CALL_DECLARATOR_H
#define LTTCTF_CTL_CALL_DECLARATOR_H

#include "tools/ctl/call/specifiers.h"

struct declarator {
	const struct token *name; /* NULL if it has none */
	struct c_type type;
	/* These are for a function. `parameters` is the ( of a list that has not been read yet. */
	const struct token *parameters;
	struct c_type result;
	bool has_other_convention;
};

bool declarator_read(struct parser *parser, const struct specifiers *specifiers,
		     struct declarator *declarator);

#endif
