/* Infers a C++ expression's type code, and packs values into slots. */
#ifndef LTTCTF_DETAIL_VALUES_CXX_H
#define LTTCTF_DETAIL_VALUES_CXX_H

#pragma GCC system_header

#include <lttctf/abi.h>

/* clang-format off */

/* Within an enumeration, clang refuses any mention of a structured binding. */
#define LTTCTF_CONSTANT_(name, number) \
	typedef ::std::integral_constant<int, number> name##_holder; \
	enum { name = name##_holder::value };

#define LTTCTF_NULL_ nullptr
#define LTTCTF_OTHER_TYPES_ "; for another type, specialize lttctf_converter"
#define LTTCTF_STATIC_ASSERT_(condition, text) static_assert(condition, text)
#define LTTCTF_TYPE_OF_(x) decltype(::lttctf_detail::to_value(x, 0))::code
#define LTTCTF_SLOT_COUNT_(x) ::lttctf_detail::slot_count(LTTCTF_TYPE_OF_(x))
#define LTTCTF_ELEMENT_OF_(x) decltype(::lttctf_detail::to_address(x))::code

#define LTTCTF_PUT_(x) lttctf_slot_ = ::lttctf_detail::append(lttctf_slot_, ::lttctf_detail::to_value(x, 0))
#define LTTCTF_PUT_NUMBER_(x) *lttctf_slot_++ = ::lttctf_detail::first_slot(::lttctf_detail::to_value(x, 0))
#define LTTCTF_PUT_ADDRESS_(x) *lttctf_slot_++ = ::lttctf_detail::to_address(x).slots[0]

#define LTTCTF_SCOPED_SPAN_(span) ::lttctf_detail::scoped_span span

/* clang-format on */

#define LTTCTF_CXX_INLINE_ inline __attribute__((__always_inline__, __no_instrument_function__))

extern "C++" {

#include <cstddef>
#include <type_traits>

/* <lttctf/tracepoint.h> says how to specialize it. */
template <class T, class Enable = void> struct lttctf_converter {
	typedef int is_not_specialized;
};

namespace lttctf_detail
{

constexpr int slot_count(int code)
{
	return code == LTTCTF_TYPE_STRING || (code & ~15) == LTTCTF_TYPE_SHORT_SEQUENCE ? 2 : 1;
}

template <int Code> struct value {
	static constexpr int code = Code;
	uint64_t slots[slot_count(Code)];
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
template <class T> using unconverted = typename lttctf_converter<T>::is_not_specialized;

/* The second argument is 0. It ranks the overloads: int before long before `...`. */
template <class T, when<std::is_integral<T>::value || std::is_enum<T>::value> = 0,
	  unconverted<T> = 0>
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
	  class = decltype(std::declval<const T &>().data()), unconverted<T> = 0>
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

template <class T, bool = std::is_scalar<T>::value> struct element {
	static constexpr int code = std::is_void<T>::value ? LTTCTF_INTEGER_TYPE_(1, false) : 0;
};

template <class T> struct element<T, true> {
	static constexpr int code = decltype(to_value(std::declval<T>(), 0))::code;
};

/* Its code is that of the elements. */
template <class T> LTTCTF_CXX_INLINE_ value<element<T>::code> to_address(T *pointer)
{
	return { { reinterpret_cast<uint64_t>(pointer) } };
}

value<LTTCTF_TYPE_UNSUPPORTED> to_address(anything, ...);

struct scoped_span : lttctf_span {
	LTTCTF_CXX_INLINE_ scoped_span()
	{
		sessions = 0;
	}

	scoped_span(const scoped_span &) = delete;

	LTTCTF_CXX_INLINE_ ~scoped_span()
	{
		if (__builtin_expect(sessions != 0, 0))
			lttctf_span_end(this, nullptr);
	}
};

} // namespace lttctf_detail
}

#endif
