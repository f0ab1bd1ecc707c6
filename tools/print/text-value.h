/* A value as people read it. */
#ifndef LTTCTF_PRINT_TEXT_VALUE_H
#define LTTCTF_PRINT_TEXT_VALUE_H

#include "tools/text/format.h"

void text_add_value(struct buffer *out, const struct ctf_value *value);

#endif
