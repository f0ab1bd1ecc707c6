/* Integers, floating point numbers and enumerations (sections 4.1 and 4.2.5). */
#ifndef LTTCTF_CTF_TSDL_BASIC_TYPES_H
#define LTTCTF_CTF_TSDL_BASIC_TYPES_H

#include "tools/ctf/tsdl/scope.h"

const struct ctf_type *tsdl_make_integer(struct tsdl_parser *parser, struct tsdl_attributes list);
const struct ctf_type *tsdl_make_float(struct tsdl_parser *parser, struct tsdl_attributes list);

/* Reads the labels and their values, in braces. */
const struct ctf_type *tsdl_parse_enumerators(struct tsdl_parser *parser,
					      const struct ctf_type *container);

#endif
