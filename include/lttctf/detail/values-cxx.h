/* Infers a C++ expression's type code, and packs values into slots. */
#ifndef LTTCTF_DETAIL_VALUES_CXX_H
#define LTTCTF_DETAIL_VALUES_CXX_H

#pragma GCC system_header

#include <lttctf/abi.h>
#include <lttctf/detail/site.h>

/* clang-format off */

#define LTTCTF_STATIC_ASSERT_(condition, text) static_assert(condition, text)
#define LTTCTF_TYPE_OF_(x) decltype(::lttctf_detail::to_value(x, 0))::code

/* One braced expression: fields are evaluated in order, and temporaries live until the call. */
#define LTTCTF_EMIT_(site, count, ...) \
	(void)::lttctf_detail::emission{ site LTTCTF_EACH_(, count, LTTCTF_PACK_, ~, __VA_ARGS__) };
#define LTTCTF_PACK_(e, x, word, byte, field) , ::lttctf_detail::to_value(LTTCTF_VALUE_OF_ field, 0)

/* clang-format on */

#define LTTCTF_CXX_INLINE_ inline __attribute__((__always_inline__, __no_instrument_function__))

extern "C++" {

#include <cstddef>
#include <type_traits>

namespace lttctf_detail
{

template <int Code> struct value {
	static constexpr int code = Code;
	uint64_t slots[Code == LTTCTF_TYPE_STRING ? 2 : 1];
};

using string_value = value<LTTCTF_TYPE_STRING>;

template <class T, bool = std::is_enum<T>::value> struct integer {
	static constexpr int code = sizeof(T) > 8 ? 0 :
						    LTTCTF_INTEGER_TYPE_(sizeof(T),
									 std::is_signed<T>::value);
};

template <class T> struct integer<T, true> : integer<typename std::underlying_type<T>::type> {
};

template <> struct integer<bool, false> {
	static constexpr int code = LTTCTF_TYPE_BOOL;
};

template <bool Condition> using when = typename std::enable_if<Condition, int>::type;

/* The second argument is 0. It ranks the overloads: int before long before `...`. */
template <class T, when<std::is_integral<T>::value || std::is_enum<T>::value> = 0>
LTTCTF_CXX_INLINE_ value<integer<T>::code> to_value(T number, int)
{
	return { { static_cast<uint64_t>(number) } };
}

template <class T, when<std::is_same<T, float>::value || std::is_same<T, double>::value> = 0>
LTTCTF_CXX_INLINE_ value<sizeof(T) == 4 ? LTTCTF_TYPE_FLOAT : LTTCTF_TYPE_DOUBLE> to_value(T number,
											   int)
{
	uint64_t bits = 0;

	__builtin_memcpy(&bits, &number, sizeof(number));
	return { { bits } };
}

template <class T, when<!std::is_same<const T, const char>::value> = 0>
LTTCTF_CXX_INLINE_ value<LTTCTF_TYPE_POINTER> to_value(T *pointer, long)
{
	return { { reinterpret_cast<uint64_t>(pointer) } };
}

template <class T, when<std::is_same<T, std::nullptr_t>::value> = 0>
LTTCTF_CXX_INLINE_ value<LTTCTF_TYPE_POINTER> to_value(T, int)
{
	return { { 0 } };
}

template <class T, when<std::is_same<const T, const char>::value> = 0>
LTTCTF_CXX_INLINE_ string_value to_value(T *text, long)
{
	return { { reinterpret_cast<uint64_t>(text), ~uint64_t{} } };
}

/* A char array may lack its terminator. One of size 1 stands for a flexible member. */
template <class T, std::size_t Size, when<std::is_same<const T, const char>::value> = 0>
LTTCTF_CXX_INLINE_ string_value to_value(T (&text)[Size], int)
{
	return { { reinterpret_cast<uint64_t>(text), Size > 1 ? Size : ~uint64_t{} } };
}

/* std::string and string_view, known by their shape so that neither header is needed. */
template <class T, when<std::is_same<typename T::traits_type::char_type, char>::value> = 0,
	  class = decltype(std::declval<const T &>().data())>
LTTCTF_CXX_INLINE_ string_value to_value(const T &text, int)
{
	return { { reinterpret_cast<uint64_t>(text.size() ? text.data() : ""), text.size() } };
}

struct anything {
	template <class T> anything(const T &);
};

value<LTTCTF_TYPE_UNSUPPORTED> to_value(anything, ...);

template <int Code> LTTCTF_CXX_INLINE_ uint64_t *append(uint64_t *slot, const value<Code> &field)
{
	__builtin_memcpy(slot, field.slots, sizeof(field.slots));
	return slot + sizeof(field.slots) / sizeof(*slot);
}

struct emission {
	LTTCTF_CXX_INLINE_ explicit emission(lttctf_site *site)
	{
		lttctf_emit(site, nullptr);
	}

	template <class... Values>
	LTTCTF_CXX_INLINE_ emission(lttctf_site *site, const Values &...values)
	{
		uint64_t slots[2 * sizeof...(values)];
		uint64_t *slot = slots;
		const uint64_t *in_order[] = { (slot = append(slot, values))... };

		(void)in_order;
		lttctf_emit(site, slots);
	}
};

} // namespace lttctf_detail
}

#endif
