/* Turns a filter into the code that traced programs run (liblttctf/shared/filter-code.h). */
#ifndef LTTCTF_FILTER_COMPILE_H
#define LTTCTF_FILTER_COMPILE_H

#include "tools/common/buffer.h"

/* Appends the code. Returns NULL, or a message for the caller to free. */
char *filter_compile(const char *expression, struct buffer *code);

#endif
