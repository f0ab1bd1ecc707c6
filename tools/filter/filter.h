/*
 * The filter language: C-like expressions over an event's fields. This part only parses, and knows
 * nothing of events, so that the result can be evaluated on a trace or compiled for a program.
 */
#ifndef LTTCTF_FILTER_FILTER_H
#define LTTCTF_FILTER_FILTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "liblttctf/shared/filter-code.h"

#define FILTER_MAX_LENGTH 4096
#define FILTER_MAX_NESTING 32

enum filter_unit { FILTER_NO_UNIT, FILTER_NANOSECONDS, FILTER_BYTES };

struct filter_node {
	enum lttctf_filter_op op; /* never LTTCTF_OP_NEGATIVE */
	bool is_negative;
	uint64_t magnitude; /* of an integer, or an element's index */
	double real;
	char *text; /* a name, or a glob for lttctf_glob_match() */
	char *source; /* as typed: a number's name, or a comparison with its operands */
	enum filter_unit unit; /* that a number was typed with */
};

/* The tree in postfix order: each node follows its operands. Empty, it matches everything. */
struct filter {
	struct filter_node *nodes;
	size_t count;
	size_t capacity;
};

/* Adds a condition that must hold too. Returns NULL, or a message for the caller to free. */
char *filter_add(struct filter *filter, const char *expression);
bool filter_has_op(const struct filter *filter, enum lttctf_filter_op op);
void filter_free(struct filter *filter);

#endif
