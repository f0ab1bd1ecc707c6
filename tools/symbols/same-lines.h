/*
 * A compiler that unrolls a loop makes many places of one line. This finds the stacks that differ
 * only so, and would be shown alike.
 */
#ifndef LTTCTF_SYMBOLS_SAME_LINES_H
#define LTTCTF_SYMBOLS_SAME_LINES_H

#include "tools/symbols/symbols.h"

/* Starts as { 0 }. */
struct same_lines {
	struct map first_locations; /* by place */
	struct dictionary locations; /* by frames */
	struct dictionary stacks; /* by first places */
};

/* The first stack given so far that has the source lines of this one, which may be NULL. */
const struct stack *same_lines_first(struct same_lines *known, const struct stack *stack);

void same_lines_free(struct same_lines *known);

#endif
