/* Stacks as people read them, and as JSON. */
#ifndef LTTCTF_SYMBOLS_STACK_TEXT_H
#define LTTCTF_SYMBOLS_STACK_TEXT_H

#include "tools/symbols/symbols.h"

#define STACK_SEPARATOR " < "

/* Without parameters, or template or generic arguments. These three do not escape what they add. */
void stack_add_short_name(struct buffer *out, const char *function);

/* The short name, or libfoo.so+0x1a2b. */
void stack_add_function(struct buffer *out, const struct frame *frame);

/* "xmalloc util.c:12 < main server.c:140", with `...` for frames beyond `max`. Free the result. */
char *stack_to_text(const struct stack *stack, size_t max);

/* An array of frames, which is empty for NULL. */
void stack_add_json(struct buffer *out, const struct stack *stack);

#endif
