/*
 * What the filter language's operators mean, in a traced program and in the reader alike. A field
 * that the event lacks, or of the wrong type, makes a value unknown, and that spreads as NULL does
 * in SQL.
 */
#ifndef LTTCTF_SHARED_FILTER_OPERAND_H
#define LTTCTF_SHARED_FILTER_OPERAND_H

#include <stddef.h>
#include <string.h>

#include "liblttctf/shared/filter-code.h"
#include "liblttctf/shared/glob.h"

enum lttctf_operand_kind {
	LTTCTF_UNKNOWN,
	LTTCTF_INTEGER,
	LTTCTF_REAL,
	LTTCTF_STRING,
	LTTCTF_GLOB
};

/* Set it member by member: copying a whole one that was just written stalls the processor. */
struct lttctf_operand {
	__int128_t integer;
	enum lttctf_operand_kind kind;
	double real;
	const char *text; /* also an enumeration's label; else NULL */
	size_t length;
};

static inline void lttctf_set_integer(struct lttctf_operand *operand, __int128_t number)
{
	operand->kind = LTTCTF_INTEGER;
	operand->integer = number;
	operand->text = NULL;
}

/* A negative number is unknown. */
static inline void lttctf_set_if_known(struct lttctf_operand *operand, int64_t number)
{
	lttctf_set_integer(operand, number);
	operand->kind = number < 0 ? LTTCTF_UNKNOWN : LTTCTF_INTEGER;
}

static inline void lttctf_set_real(struct lttctf_operand *operand, double number)
{
	operand->kind = LTTCTF_REAL;
	operand->real = number;
	operand->text = NULL;
}

static inline void lttctf_set_text(struct lttctf_operand *operand, enum lttctf_operand_kind kind,
				   const char *text, size_t length)
{
	operand->kind = kind;
	operand->text = text;
	operand->length = length;
}

/* 1, 0, or -1 for unknown. */
static inline int lttctf_truth(const struct lttctf_operand *operand)
{
	if (operand->kind == LTTCTF_INTEGER)
		return operand->integer != 0;
	if (operand->kind == LTTCTF_REAL)
		return operand->real != 0;
	return operand->kind == LTTCTF_STRING ? operand->length != 0 : -1;
}

static inline void lttctf_negate(struct lttctf_operand *operand)
{
	int truth = lttctf_truth(operand);

	lttctf_set_if_known(operand, truth < 0 ? truth : !truth);
}

static inline int lttctf_texts_are_equal(const struct lttctf_operand *one,
					 const struct lttctf_operand *other)
{
	if (!one->text || !other->text)
		return -1;
	if (one->kind == LTTCTF_GLOB)
		return lttctf_glob_match(one->text, one->length, other->text, other->length);
	if (other->kind == LTTCTF_GLOB)
		return lttctf_glob_match(other->text, other->length, one->text, one->length);
	return one->length == other->length && memcmp(one->text, other->text, one->length) == 0;
}

static inline double lttctf_as_real(const struct lttctf_operand *operand)
{
	return operand->kind == LTTCTF_REAL ? operand->real : (double)operand->integer;
}

static inline int lttctf_compare(uint8_t op, const struct lttctf_operand *left,
				 const struct lttctf_operand *right)
{
	enum { LESS = 1, EQUAL = 2, GREATER = 4 }; /* and none of them for NaN */
	static const uint8_t wanted[] = {
		EQUAL, EQUAL, LESS, LESS | EQUAL, GREATER, GREATER | EQUAL
	};
	int order;

#define LTTCTF_ORDER(a, b) (((a) < (b)) * LESS | ((a) == (b)) * EQUAL | ((a) > (b)) * GREATER)
	if (left->kind == LTTCTF_INTEGER && right->kind == LTTCTF_INTEGER)
		order = LTTCTF_ORDER(left->integer, right->integer);
	else if (left->kind == LTTCTF_UNKNOWN || right->kind == LTTCTF_UNKNOWN)
		order = -1;
	else if (left->kind > LTTCTF_REAL || right->kind > LTTCTF_REAL)
		order = op <= LTTCTF_OP_UNEQUAL ? lttctf_texts_are_equal(left, right) * EQUAL : -1;
	else
		order = LTTCTF_ORDER(lttctf_as_real(left), lttctf_as_real(right));
#undef LTTCTF_ORDER
	return order < 0 ? -1 :
			   !!(order & wanted[op - LTTCTF_OP_EQUAL]) != (op == LTTCTF_OP_UNEQUAL);
}

/* For an op that replaces two with one. The result takes the left one's place. */
static inline void lttctf_combine(uint8_t op, struct lttctf_operand *left,
				  const struct lttctf_operand *right)
{
	int decisive = op == LTTCTF_OP_OR;

	if (op >= LTTCTF_OP_EQUAL)
		lttctf_set_if_known(left, lttctf_compare(op, left, right));
	else if (op == LTTCTF_OP_BIT_AND && left->kind == LTTCTF_INTEGER &&
		 right->kind == LTTCTF_INTEGER)
		lttctf_set_integer(left, left->integer & right->integer);
	else if (op == LTTCTF_OP_BIT_AND)
		lttctf_set_if_known(left, -1);
	else if (lttctf_truth(left) == decisive || lttctf_truth(right) == decisive)
		lttctf_set_integer(left, decisive);
	else
		lttctf_set_if_known(
			left, lttctf_truth(left) < 0 || lttctf_truth(right) < 0 ? -1 : !decisive);
}

#endif
