/* Infers a C expression's type code, and packs values into slots. */
#ifndef LTTCTF_DETAIL_VALUES_C_H
#define LTTCTF_DETAIL_VALUES_C_H

#pragma GCC system_header

#include <lttctf/abi.h>

/* clang-format off */

#define LTTCTF_NULL_ 0
#define LTTCTF_OTHER_TYPES_ ""
#define LTTCTF_CONSTANT_(name, number) enum { name = number };
#define LTTCTF_STATIC_ASSERT_(condition, text) __extension__ _Static_assert(condition, text)

/* The comma makes arrays decay, and lets typeof take a bit-field. */
#define LTTCTF_VALUE_TYPE_(x) __typeof__((void)0, x)

/*
 * Each mention of `x` costs compile time, so these keep them few.
 *
 * The classes: integer, char, enumeration and bool are 1 to 4, and pointer is 5. A float would be
 * promoted on its way in, with a warning.
 */
#define LTTCTF_CLASS_OF_(x) __builtin_classify_type(__extension__ _Generic(x, float: 0.0, default: x))
#define LTTCTF_IS_INTEGER_(x) (LTTCTF_CLASS_OF_(x) - 1U < 4)
#define LTTCTF_IS_POINTER_(x) (LTTCTF_CLASS_OF_(x) == 5)
#define LTTCTF_IS_STRING_(x) __extension__ _Generic(x, char *: 1, const char *: 1, default: 0)
#define LTTCTF_SLOT_COUNT_(x) 1 + LTTCTF_IS_STRING_(x)

#define LTTCTF_TYPE_OF_(x) __extension__ _Generic(x, \
	_Bool: LTTCTF_TYPE_BOOL, \
	float: LTTCTF_TYPE_FLOAT, \
	double: LTTCTF_TYPE_DOUBLE, \
	char *: LTTCTF_TYPE_STRING, \
	const char *: LTTCTF_TYPE_STRING, \
	default: LTTCTF_IS_POINTER_(x) ? (int)LTTCTF_TYPE_POINTER : LTTCTF_IS_INTEGER_(x) * \
		 LTTCTF_CODE_OF_INTEGER_( \
			LTTCTF_VALUE_TYPE_(__builtin_choose_expr(LTTCTF_IS_INTEGER_(x), x, 0))))

/* The constant holds the codes of signed integers of 1, 2, 4 and 8 bytes, and 0 for 16. */
#define LTTCTF_CODE_OF_INTEGER_(type) \
	((int)(0x27262524ULL >> 8 * __builtin_ctz(sizeof(type))) & ((type)-1 < 1 ? 0x27 : 0x23))

/*
 * A char array may lack its terminator, so its size bounds the read. One that passes for char[0] or
 * char[1] is a flexible member or has a variable length. For those, as for a pointer, this is 1.
 */
#define LTTCTF_STRING_SIZE_(x) sizeof(__builtin_choose_expr( \
	LTTCTF_IS_LIKE_(x, char[]) && !LTTCTF_IS_LIKE_(x, char[0]) && !LTTCTF_IS_LIKE_(x, char[1]), x, ""))
#define LTTCTF_IS_LIKE_(x, type) \
	__builtin_types_compatible_p(__typeof__(__builtin_choose_expr(LTTCTF_IS_STRING_(x), x, 0)), type)

/* What a pointer points to, void counting as bytes. 0 for no pointer, and for one to arrays. */
#define LTTCTF_ELEMENT_OF_(x) LTTCTF_CODE_OF_ELEMENT_((*(LTTCTF_VALUE_TYPE_(__extension__ _Generic(x, \
	void *: (uint8_t *)0, const void *: (uint8_t *)0, \
	default: __builtin_choose_expr(LTTCTF_IS_POINTER_(x), x, (long double *)0))))1))
#define LTTCTF_CODE_OF_ELEMENT_(x) \
	(LTTCTF_TYPE_OF_(x) * __builtin_types_compatible_p(__typeof__(x), LTTCTF_VALUE_TYPE_(x)))

/* Any other type has been refused already, and should cause no second error. */
#define LTTCTF_AS_NUMBER_(x) \
	(uint64_t)__builtin_choose_expr(LTTCTF_CLASS_OF_(x) - 1U < 5, x, 0)
#define LTTCTF_PUT_NUMBER_(x) *lttctf_slot_++ = LTTCTF_AS_NUMBER_(x)
#define LTTCTF_PUT_ADDRESS_ LTTCTF_PUT_NUMBER_
#define LTTCTF_PUT_(x) \
	lttctf_slot_ = __extension__ _Generic(x, float: lttctf_put_float, double: lttctf_put_double, \
		char *: lttctf_put_string, const char *: lttctf_put_string, default: lttctf_put_integer)( \
		lttctf_slot_, __extension__ _Generic(x, float: x, double: x, default: LTTCTF_AS_NUMBER_(x)), \
		LTTCTF_STRING_SIZE_(x))

/*
 * gcc lets a goto jump past a variable that has a cleanup, which then runs on garbage. It refuses
 * to jump past a type of variable size.
 */
#define LTTCTF_SCOPED_SPAN_(span) \
	struct lttctf_span span __attribute__((__cleanup__(lttctf_leave_span))); \
	LTTCTF_FORBID_JUMPS_(span) \
	span.sessions = 0
#ifdef __clang__
#define LTTCTF_FORBID_JUMPS_(span)
#else
#define LTTCTF_FORBID_JUMPS_(span) \
	__extension__ typedef char span##_needs_a_block_of_its_own[((void)0, 1)] \
		__attribute__((__unused__));
#endif

/* clang-format on */

LTTCTF_INLINE_ uint64_t *lttctf_put_integer(uint64_t *slot, uint64_t value, uint64_t size)
{
	(void)size;
	*slot = value;
	return slot + 1;
}

LTTCTF_INLINE_ uint64_t *lttctf_put_float(uint64_t *slot, float value, uint64_t size)
{
	uint32_t bits;

	__builtin_memcpy(&bits, &value, sizeof(bits));
	return lttctf_put_integer(slot, bits, size);
}

LTTCTF_INLINE_ uint64_t *lttctf_put_double(uint64_t *slot, double value, uint64_t size)
{
	uint64_t bits;

	__builtin_memcpy(&bits, &value, sizeof(bits));
	return lttctf_put_integer(slot, bits, size);
}

LTTCTF_INLINE_ uint64_t *lttctf_put_string(uint64_t *slot, uint64_t address, uint64_t size)
{
	slot[0] = address;
	slot[1] = size > 1 ? size : UINT64_MAX;
	return slot + 2;
}

LTTCTF_INLINE_ void lttctf_leave_span(const struct lttctf_span *span)
{
	if (__builtin_expect(span->sessions != 0, 0))
		lttctf_span_end(span, 0);
}

#endif
