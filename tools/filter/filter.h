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

/* Numbered as in the code that programs run. */
enum filter_op {
	/* These push a value. */
	FILTER_INTEGER = LTTCTF_OP_INTEGER,
	FILTER_REAL = LTTCTF_OP_REAL,
	FILTER_GLOB,
	FILTER_FIELD,
	FILTER_PID,
	FILTER_TID,
	FILTER_PROCNAME,
	/* These replace one. */
	FILTER_MEMBER = LTTCTF_OP_MEMBER,
	FILTER_ELEMENT,
	FILTER_NOT,
	/* These replace two with one. */
	FILTER_OR = LTTCTF_OP_OR,
	FILTER_AND,
	FILTER_BIT_AND,
	FILTER_EQUAL,
	FILTER_UNEQUAL,
	FILTER_LESS,
	FILTER_AT_MOST,
	FILTER_GREATER,
	FILTER_AT_LEAST,
};

struct filter_node {
	enum filter_op op;
	bool is_negative;
	uint64_t magnitude; /* of an integer, or an element's index */
	double real;
	char *text; /* a name, or a glob for lttctf_glob_match() */
};

/* The tree in postfix order: each node follows its operands. Empty, it matches everything. */
struct filter {
	struct filter_node *nodes;
	size_t count;
	size_t capacity;
};

/* Adds a condition that must hold too. Returns NULL, or a message for the caller to free. */
char *filter_add(struct filter *filter, const char *expression);
void filter_free(struct filter *filter);

#endif
