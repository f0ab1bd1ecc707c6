/*
 * A node is one field of a descriptor: (kind, "name", inferred type, argument, extra). Each kind
 * gives the type code, the checks made while compiling, and the rows.
 */
#ifndef LTTCTF_DETAIL_NODES_H
#define LTTCTF_DETAIL_NODES_H

#pragma GCC system_header

#include <lttctf/detail/site.h>

/* clang-format off */

/* The enumerator keeps clang from quoting the whole condition before the text. */
#define LTTCTF_CHECK_(condition, text) \
	{ \
		LTTCTF_CONSTANT_(lttctf_valid_, (condition)) \
		LTTCTF_STATIC_ASSERT_((int)lttctf_valid_ == 1, "lttctf: " text); \
	}
#define LTTCTF_REQUIRE_(condition, name, text) LTTCTF_CHECK_(condition, "field " name " " text)

/* The names are parameters: g++ recovers better from an error in brackets than in braces. */
#define LTTCTF_DISTINCT_(...) { typedef void lttctf_names_(int __VA_ARGS__) __attribute__((__unused__)); }

/* C has no constant expressions on strings, so this is false where they are not folded. */
#define LTTCTF_HAS_LETTER_(text, letter) \
	(__builtin_constant_p(__builtin_strchr(text, letter) != 0) ? __builtin_strchr(text, letter) != 0 : 0)

/* The code of the integer that a type is, or 0. */
#define LTTCTF_AS_INTEGER_(type) \
	((type) == (int)LTTCTF_TYPE_BOOL ? (int)LTTCTF_TYPE_INTEGER : \
	 (type) & (int)LTTCTF_TYPE_INTEGER ? (type) : 0)
#define LTTCTF_IS_ADDRESS_(type) \
	((type) == (int)LTTCTF_TYPE_POINTER || (type) == (int)LTTCTF_TYPE_STRING)
#define LTTCTF_REQUIRE_INTEGER_(name, type) \
	LTTCTF_REQUIRE_(LTTCTF_AS_INTEGER_(type) != 0, name, "must be an integer of up to 64 bits")
#define LTTCTF_REQUIRE_ELEMENTS_(name, type) \
	LTTCTF_REQUIRE_(type != 0, name, "needs a pointer to integers, floats, doubles, pointers or C strings")
#define LTTCTF_REQUIRE_COUNT_(name, type) \
	LTTCTF_REQUIRE_(((int)(type) & (int)LTTCTF_TYPE_INTEGER) != 0, name, "needs an integer for its length")
#define LTTCTF_REQUIRE_MEMBERS_(name, count, constants) \
	LTTCTF_REQUIRE_(count > 0, name, "must hold at least one field") \
	LTTCTF_DISTINCT_(LTTCTF_UNWRAP_ constants)

#define LTTCTF_LOOKS_LIKE_EXPRESSION_(name) \
	(LTTCTF_HAS_LETTER_(name, '.') || LTTCTF_HAS_LETTER_(name, '>') || \
	 LTTCTF_HAS_LETTER_(name, '(') || LTTCTF_HAS_LETTER_(name, '[') || LTTCTF_HAS_LETTER_(name, ' ') || \
	 LTTCTF_HAS_LETTER_(name, '*') || LTTCTF_HAS_LETTER_(name, '&') || LTTCTF_HAS_LETTER_(name, '"') || \
	 LTTCTF_HAS_LETTER_(name, '+') || LTTCTF_HAS_LETTER_(name, '-') || LTTCTF_HAS_LETTER_(name, '!'))

#define LTTCTF_VALUE_NODE_CODE_(type, argument) type
#define LTTCTF_VALUE_NODE_ROWS_(type, argument, extra)
#define LTTCTF_VALUE_NODE_CHECK_(name, type, argument, extra) \
	LTTCTF_REQUIRE_(!LTTCTF_LOOKS_LIKE_EXPRESSION_(name), name, \
			"is not a variable, so write it as (name, " name ")") \
	LTTCTF_REQUIRE_(type != 0, name, \
			"must be an integer of up to 64 bits, a float, a double, a pointer or a string" \
			LTTCTF_OTHER_TYPES_)

#define LTTCTF_KEY_NODE_CODE_(type, element) (LTTCTF_IS_ADDRESS_(type) ? (int)LTTCTF_TYPE_POINTER : type)
#define LTTCTF_KEY_NODE_ROWS_(type, element, extra)
#define LTTCTF_KEY_NODE_CHECK_(name, type, element, extra) \
	LTTCTF_CHECK_((type & (int)LTTCTF_TYPE_INTEGER) != 0 || type == (int)LTTCTF_TYPE_POINTER || \
		      (type == (int)LTTCTF_TYPE_STRING && (int)element != 0), \
		      "a key must be an integer of up to 64 bits or a pointer")

#define LTTCTF_COUNTER_NODE_CODE_(type, argument) type
#define LTTCTF_COUNTER_NODE_ROWS_(type, argument, extra)
#define LTTCTF_COUNTER_NODE_CHECK_(name, type, argument, extra) \
	LTTCTF_CHECK_(LTTCTF_AS_INTEGER_(type) != 0 || type == (int)LTTCTF_TYPE_FLOAT || \
		      type == (int)LTTCTF_TYPE_DOUBLE, \
		      "a counter must be an integer of up to 64 bits, a float or a double")

#define LTTCTF_STYLE_NODE_CODE_(type, style) \
	((LTTCTF_IS_ADDRESS_(type) ? LTTCTF_INTEGER_TYPE_(8, 0) : LTTCTF_AS_INTEGER_(type)) | (int)style)
#define LTTCTF_STYLE_NODE_ROWS_(type, style, extra)
#define LTTCTF_STYLE_NODE_CHECK_(name, type, style, extra) \
	LTTCTF_REQUIRE_(LTTCTF_AS_INTEGER_(type) != 0 || \
			(LTTCTF_IS_ADDRESS_(type) && (int)style != (int)LTTCTF_INTEGER_NETWORK), name, \
			"must be an integer of up to 64 bits")

#define LTTCTF_BITS_NODE_CODE_(type, width) LTTCTF_TYPE_BITS
#define LTTCTF_BITS_NODE_ROWS_(type, width, extra) , LTTCTF_ROWS_(LTTCTF_AS_INTEGER_(type), width, 0, ~)
#define LTTCTF_BITS_NODE_CHECK_(name, type, width, extra) \
	LTTCTF_REQUIRE_INTEGER_(name, type) \
	LTTCTF_REQUIRE_(width >= 1 && width <= 64, name, "must be 1 to 64 bits wide")

#define LTTCTF_ARRAY_NODE_CODE_(type, length) LTTCTF_TYPE_ARRAY
#define LTTCTF_ARRAY_NODE_ROWS_(type, length, extra) , LTTCTF_ROWS_(type, length, 0, ~)
#define LTTCTF_ARRAY_NODE_CHECK_(name, type, length, extra) \
	LTTCTF_REQUIRE_ELEMENTS_(name, type) \
	LTTCTF_REQUIRE_(length >= 1 && length <= LTTCTF_MAX_ARRAY_LENGTH, name, \
			"must have a constant length from 1 to 65536")

#define LTTCTF_SEQUENCE_NODE_CODE_(type, count_type) LTTCTF_TYPE_SEQUENCE
#define LTTCTF_SEQUENCE_NODE_ROWS_(type, count_type, extra) , LTTCTF_ROWS_(type, 0, 0, ~)
#define LTTCTF_SEQUENCE_NODE_CHECK_(name, type, count_type, extra) \
	LTTCTF_REQUIRE_ELEMENTS_(name, type) LTTCTF_REQUIRE_COUNT_(name, count_type)

#define LTTCTF_TEXT_NODE_CODE_(type, count_type) LTTCTF_TYPE_TEXT
#define LTTCTF_TEXT_NODE_ROWS_(type, count_type, extra) , LTTCTF_ROWS_(LTTCTF_TYPE_INTEGER, 0, 0, ~)
#define LTTCTF_TEXT_NODE_CHECK_(name, type, count_type, extra) \
	LTTCTF_REQUIRE_((type & ~(int)LTTCTF_INTEGER_SIGNED) == (int)LTTCTF_TYPE_INTEGER, name, \
			"needs a pointer to bytes") \
	LTTCTF_REQUIRE_COUNT_(name, count_type)

#define LTTCTF_ENUM_NODE_CODE_(type, count) LTTCTF_TYPE_ENUM
#define LTTCTF_ENUM_NODE_ROWS_(type, count, labels) \
	, LTTCTF_ROWS_(LTTCTF_AS_INTEGER_(type), count, LTTCTF_UNWRAP_ labels)
#define LTTCTF_ENUM_NODE_CHECK_(name, type, count, labels) \
	LTTCTF_REQUIRE_INTEGER_(name, type) \
	LTTCTF_REQUIRE_(count > 0, name, "needs at least one label")

/* Shifted so that the type's lowest value is 0, its values are in order as unsigned numbers. */
#define LTTCTF_CHECK_LABEL_(field, row, low, high, text) \
	LTTCTF_CHECK_(sizeof(text) == 1 || !(lttctf_type_##field & (int)LTTCTF_TYPE_INTEGER) || \
		(low + LTTCTF_BIAS_(lttctf_type_##field) <= high + LTTCTF_BIAS_(lttctf_type_##field) && \
		 high + LTTCTF_BIAS_(lttctf_type_##field) <= LTTCTF_ALL_ONES_(lttctf_type_##field)), \
		"label " text " must run from low to high, within the type of its field") \
	LTTCTF_CHECK_(!LTTCTF_HAS_LETTER_(text, '"'), "write the label " text " without quotes")
#define LTTCTF_ALL_ONES_(type) (~0ULL >> (64 - (8 << ((type) & 3))))
#define LTTCTF_BIAS_(type) ((type) & (int)LTTCTF_INTEGER_SIGNED ? LTTCTF_ALL_ONES_(type) / 2 + 1 : 0)

#define LTTCTF_STRUCT_NODE_CODE_(type, count) LTTCTF_TYPE_STRUCT
#define LTTCTF_STRUCT_NODE_ROWS_(type, count, constants) , LTTCTF_ROWS_(0, count, 0, ~)
#define LTTCTF_STRUCT_NODE_CHECK_(name, type, count, constants) \
	LTTCTF_REQUIRE_MEMBERS_(name, count, constants)

#define LTTCTF_VARIANT_NODE_CODE_(type, count) LTTCTF_TYPE_VARIANT
#define LTTCTF_VARIANT_NODE_ROWS_(type, count, constants) \
	, LTTCTF_ROWS_(LTTCTF_AS_INTEGER_(type), count, 0, ~)
#define LTTCTF_VARIANT_NODE_CHECK_(name, type, count, constants) \
	LTTCTF_REQUIRE_(LTTCTF_AS_INTEGER_(type) != 0, name, "needs an integer to choose its option") \
	LTTCTF_REQUIRE_MEMBERS_(name, count, constants)

#define LTTCTF_MISTAKE_NODE_CODE_(type, argument) 0
#define LTTCTF_MISTAKE_NODE_ROWS_(type, argument, text)
#define LTTCTF_MISTAKE_NODE_CHECK_(name, type, argument, text) LTTCTF_CHECK_(0, text)

/* For LTTCTF_EACH_: m(type enumerator, code enumerator, the node's parts...). */
#define LTTCTF_NODE_(e, m, word, byte, node) \
	LTTCTF_CALL_NODE_(m, lttctf_type_1##word##byte, lttctf_code_1##word##byte, LTTCTF_UNWRAP_ node)
#define LTTCTF_CALL_NODE_(m, ...) m(__VA_ARGS__)

#define LTTCTF_DECLARE_NODE_(type, code, kind, name, inferred, argument, extra) \
	LTTCTF_CONSTANT_(type, (int)inferred) \
	enum { code = (int)kind##_CODE_((int)type, argument) };
#define LTTCTF_CHECK_NODE_(type, code, kind, name, inferred, argument, extra) \
	LTTCTF_CHECK_(sizeof(name) > 1, "a field has no name") \
	kind##_CHECK_(name, (int)type, argument, extra)
#define LTTCTF_DESCRIBE_NODE_(type, code, kind, name, inferred, argument, extra) \
	(name, code, ~ kind##_ROWS_((int)type, argument, extra)),
#define LTTCTF_COUNT_VARIANTS_(type, code, ...) + ((int)code == (int)LTTCTF_TYPE_VARIANT)

/* clang-format on */

#endif
