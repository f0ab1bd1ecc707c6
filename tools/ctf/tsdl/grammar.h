/*
 * The recursive part of TSDL (appendix C.2): declarations, type specifiers and lists of attributes.
 * It builds the types as it reads them.
 */
#ifndef LTTCTF_CTF_TSDL_GRAMMAR_H
#define LTTCTF_CTF_TSDL_GRAMMAR_H

#include "tools/ctf/tsdl/scope.h"

/* Reads a list in braces. */
struct tsdl_attributes tsdl_parse_attributes(struct tsdl_parser *parser);

/* Stops before the semicolon. Any fields are added to `compound`, which may be NULL. */
void tsdl_parse_declaration(struct tsdl_parser *parser, struct ctf_type *compound);

#endif
