/* Turns a field class (section 5.3), or the name of an alias, into a type. */
#ifndef LTTCTF_CTF_CTF2_FIELD_CLASS_H
#define LTTCTF_CTF_CTF2_FIELD_CLASS_H

#include "tools/ctf/ctf2/json.h"

const struct ctf_type *ctf2_parse_field_class(struct ctf2_parser *parser,
					      const struct ctf2_json *json);

/* The size of the exponent in a floating point number of this size, or 0 if CTF 2 has none. */
unsigned int ctf2_exponent_bits(unsigned int size);

#endif
