/* The text of an event's stack, which is made once for each stack. */
#ifndef LTTCTF_PRINT_STACKS_H
#define LTTCTF_PRINT_STACKS_H

#include "tools/ctf/read/stream.h"
#include "tools/symbols/image.h"

/* Starts as { 0 }, and must not move. */
struct stack_texts {
	struct symbols symbols;
	struct map texts; /* by stack */
};

/* " at f a.c:1 < main a.c:9", safe for a terminal; or NULL. `field` is image_stack_field()'s. */
const char *stack_texts_get(struct stack_texts *stacks, const struct ctf_item *event, int field);

/* Says which binaries gave no names, and frees it all. */
void stack_texts_finish(struct stack_texts *stacks);

#endif
