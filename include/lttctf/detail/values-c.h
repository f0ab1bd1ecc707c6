/* Infers a C expression's type code, and packs values into slots. */
#ifndef LTTCTF_DETAIL_VALUES_C_H
#define LTTCTF_DETAIL_VALUES_C_H

#pragma GCC system_header

#include <lttctf/abi.h>
#include <lttctf/detail/site.h>

/* clang-format off */

#define LTTCTF_STATIC_ASSERT_(condition, text) __extension__ _Static_assert(condition, text)

/* The comma makes arrays decay, and lets typeof take a bit-field. */
#define LTTCTF_VALUE_TYPE_(x) __typeof__((void)0, x)

/* __builtin_classify_type: integer, char, enumeration and bool are 1 to 4, pointer is 5. */
#define LTTCTF_IS_INTEGER_(x) (__builtin_classify_type(x) >= 1 && __builtin_classify_type(x) <= 4)
#define LTTCTF_IS_POINTER_(x) (__builtin_classify_type(((void)0, x)) == 5)

#define LTTCTF_TYPE_OF_(x) __extension__ _Generic(x, \
	_Bool: LTTCTF_TYPE_BOOL, \
	float: LTTCTF_TYPE_FLOAT, \
	double: LTTCTF_TYPE_DOUBLE, \
	char *: LTTCTF_TYPE_STRING, \
	const char *: LTTCTF_TYPE_STRING, \
	default: LTTCTF_IS_POINTER_(x) ? LTTCTF_TYPE_POINTER : LTTCTF_IS_INTEGER_(x) * \
		 LTTCTF_CODE_OF_INTEGER_( \
			LTTCTF_VALUE_TYPE_(__builtin_choose_expr(LTTCTF_IS_INTEGER_(x), x, 0))))
#define LTTCTF_CODE_OF_INTEGER_(type) \
	((sizeof(type) <= 8) * LTTCTF_INTEGER_TYPE_(sizeof(type), (type)-1 < (type)1))

/*
 * A char array may lack its terminator, so its size bounds the read. One that passes for char[0]
 * or char[1] is a flexible member or has a variable length: its size tells nothing.
 */
#define LTTCTF_STRING_BOUND_(x) LTTCTF_ARRAY_BOUND_(LTTCTF_SIZED_( \
	__extension__ _Generic(x, char *: x, const char *: x, default: (char *)0)))
#define LTTCTF_SIZED_(x) \
	__builtin_choose_expr(__builtin_types_compatible_p(__typeof__(x), char[0]) || \
			      __builtin_types_compatible_p(__typeof__(x), char[1]), (char *)0, x)
#define LTTCTF_ARRAY_BOUND_(x) \
	(__builtin_types_compatible_p(__typeof__(x), LTTCTF_VALUE_TYPE_(x)) ? \
	 UINT64_MAX : sizeof(__typeof__(x)))

#define LTTCTF_EMIT_(site, count, ...) \
	uint64_t lttctf_slots_[(count == 0) LTTCTF_EACH_(, count, LTTCTF_SLOTS_, ~, __VA_ARGS__)]; \
	uint64_t *lttctf_slot_ = lttctf_slots_; \
	LTTCTF_EACH_(, count, LTTCTF_PACK_, ~, __VA_ARGS__) \
	(void)lttctf_slot_; \
	lttctf_emit(site, count ? lttctf_slots_ : 0);

#define LTTCTF_SLOTS_(e, x, word, byte, field) \
	+ 1 + ((int)LTTCTF_CONSTANT_OF_ field == LTTCTF_TYPE_STRING)

/* No block of its own: a compound literal must live until the call. */
#define LTTCTF_PACK_(e, x, word, byte, field) \
	LTTCTF_PACK_VALUE_((int)LTTCTF_CONSTANT_OF_ field, LTTCTF_VALUE_OF_ field)
#define LTTCTF_PACK_VALUE_(type, x) \
	*lttctf_slot_++ = __extension__ _Generic(x, \
		float: lttctf_float_slot, double: lttctf_double_slot, default: lttctf_integer_slot)( \
		__extension__ _Generic(x, float: x, double: x, \
				       default: (uint64_t)__builtin_choose_expr(type, x, 0))); \
	__builtin_choose_expr(type == LTTCTF_TYPE_STRING, \
			      *lttctf_slot_++ = LTTCTF_STRING_BOUND_(x), (void)0);

/* clang-format on */

LTTCTF_INLINE_ uint64_t lttctf_integer_slot(uint64_t value)
{
	return value;
}

LTTCTF_INLINE_ uint64_t lttctf_float_slot(float value)
{
	uint32_t bits;

	__builtin_memcpy(&bits, &value, sizeof(bits));
	return bits;
}

LTTCTF_INLINE_ uint64_t lttctf_double_slot(double value)
{
	uint64_t bits;

	__builtin_memcpy(&bits, &value, sizeof(bits));
	return bits;
}

#endif
