/* The parser's state: the names of types in each open scope, and every type made so far. */
#ifndef LTTCTF_CTF_TSDL_SCOPE_H
#define LTTCTF_CTF_TSDL_SCOPE_H

#include "tools/common/dictionary.h"
#include "tools/ctf/model/metadata.h"
#include "tools/ctf/tsdl/attributes.h"

/* A lexical scope (section 7.3.1). */
struct tsdl_scope {
	struct dictionary names; /* of the types that it declares */
	const struct ctf_type *structure; /* whose fields are being declared, if any */
};

struct tsdl_type_node {
	struct ctf_type *type;
	unsigned int line;
	struct tsdl_type_node *next;
};

struct tsdl_parser {
	struct tsdl_lexer lexer;
	struct ctf_metadata *metadata;
	struct tsdl_scope scopes[CTF_MAX_NESTING + 1];
	unsigned int depth;
	struct tsdl_type_node *types;
	bool has_trace;
};

void tsdl_enter_scope(struct tsdl_parser *parser, const struct ctf_type *structure);
void tsdl_leave_scope(struct tsdl_parser *parser);
void tsdl_declare(struct tsdl_parser *parser, const char *name, const struct ctf_type *type);
const struct ctf_type *tsdl_find_type(struct tsdl_parser *parser, const char *name);
struct ctf_type *tsdl_make_type(struct tsdl_parser *parser, const struct ctf_type *initial);
/* Gives a variant its tag, or an array its length field. */
void tsdl_set_reference(struct tsdl_parser *parser, struct ctf_type *type,
			const struct tsdl_value *path);

#endif
