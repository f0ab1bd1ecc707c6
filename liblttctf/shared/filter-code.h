/*
 * A filter as the control file holds it: steps for a stack machine, each followed by its text.
 * There are no jumps, so a run takes as many steps as there are. Part of the shared layout.
 */
#ifndef LTTCTF_SHARED_FILTER_CODE_H
#define LTTCTF_SHARED_FILTER_CODE_H

#include <stdint.h>

#define LTTCTF_FILTER_MAX_STEPS 256
#define LTTCTF_FILTER_MAX_DEPTH 16

/* A list's name with this suffix names its length, as in the trace. */
#define LTTCTF_LENGTH_SUFFIX "_length"

enum lttctf_filter_op {
	/* These push a value. */
	LTTCTF_OP_INTEGER = 1,
	LTTCTF_OP_NEGATIVE, /* the operand is its magnitude */
	LTTCTF_OP_REAL,
	LTTCTF_OP_GLOB,
	LTTCTF_OP_FIELD,
	LTTCTF_OP_PID,
	LTTCTF_OP_TID,
	LTTCTF_OP_PROCNAME,
	LTTCTF_OP_DURATION, /* only in a reader */
	/* These replace the top value. */
	LTTCTF_OP_MEMBER = 32,
	LTTCTF_OP_ELEMENT,
	LTTCTF_OP_NOT,
	/* These replace the top two values with one. */
	LTTCTF_OP_OR = 64,
	LTTCTF_OP_AND,
	LTTCTF_OP_BIT_AND,
	LTTCTF_OP_EQUAL,
	LTTCTF_OP_UNEQUAL,
	LTTCTF_OP_LESS,
	LTTCTF_OP_AT_MOST,
	LTTCTF_OP_GREATER,
	LTTCTF_OP_AT_LEAST,
};

struct __attribute__((packed)) lttctf_filter_step {
	uint8_t op;
	uint16_t text_length;
	uint64_t operand;
};

/* How much deeper the step leaves the stack. */
static inline int lttctf_filter_stack_effect(uint8_t op)
{
	return (op < LTTCTF_OP_MEMBER) - (op >= LTTCTF_OP_OR);
}

#endif
