/*
 * Fields of C++ classes. Those of the standard library are known by their members, so that nobody
 * has to compile their headers, and so that other libraries' classes of the same shape work too.
 *
 * What to_value() returns lives until the event has been written, so a slot may point into it.
 */
#ifndef LTTCTF_DETAIL_CLASSES_CXX_H
#define LTTCTF_DETAIL_CLASSES_CXX_H

#pragma GCC system_header

#include <lttctf/detail/values-cxx.h>

extern "C++" {
namespace lttctf_detail
{

template <class T> const T &some();

constexpr int sequence_of(int element)
{
	return element & LTTCTF_TYPE_INTEGER ? (int)LTTCTF_TYPE_SHORT_SEQUENCE + 8 + (element & 7) :
	       element && element <= LTTCTF_TYPE_POINTER ?
					       (int)LTTCTF_TYPE_SHORT_SEQUENCE + element :
					       0;
}

/* A smart pointer is an address, even if it points to characters. */
template <class T, class = typename T::element_type, unconverted<T> = 0,
	  when<std::is_pointer<decltype(some<T>().get())>::value> = 0>
LTTCTF_CXX_INLINE_ value<LTTCTF_TYPE_POINTER> to_value(const T &pointer, long)
{
	return { { reinterpret_cast<uint64_t>(pointer.get()) } };
}

/* A duration is in nanoseconds. One that does not fit becomes the nearest that does. */
template <class T, class Period = typename T::period, unconverted<T> = 0,
	  when<std::is_arithmetic<decltype(some<T>().count())>::value> = 0>
LTTCTF_CXX_INLINE_ value<LTTCTF_INTEGER_TYPE_(8, true)> to_value(const T &duration, long)
{
	typedef typename std::conditional<std::is_integral<typename T::rep>::value, __int128,
					  long double>::type wide;
	constexpr wide factor = static_cast<wide>(Period::num) * 1000000000;
	constexpr bool is_whole = static_cast<__int128>(factor) % Period::den == 0;
	const wide count = duration.count();
	const wide ns = is_whole ? count * (factor / Period::den) : count * factor / Period::den;

	return { { static_cast<uint64_t>(ns >= INT64_MAX ? INT64_MAX :
					 ns > INT64_MIN	 ? static_cast<int64_t>(ns) :
							   INT64_MIN) } };
}

/* std::filesystem::path */
template <class T, class = typename T::string_type, unconverted<T> = 0,
	  when<std::is_reference<decltype(some<T>().native())>::value> = 0>
LTTCTF_CXX_INLINE_ string_value to_value(const T &path, long)
{
	return to_value(path.native(), 0);
}

/* std::vector, array, span and the like. A std::byte would also find std::to_address(). */
template <class T, class = decltype(some<T>().size()), unconverted<T> = 0,
	  int Element = decltype(lttctf_detail::to_address(some<T>().data()))::code>
LTTCTF_CXX_INLINE_ value<sequence_of(Element)> to_value(const T &list, long)
{
	value<sequence_of(Element)> field = { { reinterpret_cast<uint64_t>(list.data()) } };

	field.slots[slot_count(field.code) - 1] = list.size() * sizeof(*list.data());
	return field;
}

/* std::atomic */
template <class T, class = decltype(some<T>().is_lock_free()), unconverted<T> = 0,
	  class Loaded = decltype(some<T>().load()), when<std::is_scalar<Loaded>::value> = 0,
	  unconverted<Loaded> = 0>
LTTCTF_CXX_INLINE_ auto to_value(const T &atomic, long) -> decltype(to_value(atomic.load(), 0))
{
	return to_value(atomic.load(), 0);
}

/* What the user's converter returned. */
template <class Result> struct converted {
	static constexpr int code = decltype(to_value(std::declval<const Result &>(), 0))::code;
	Result result;
};

template <class T, class Result = decltype(lttctf_converter<T>::convert(some<T>()))>
LTTCTF_CXX_INLINE_ converted<Result> to_value(const T &object, int)
{
	return { lttctf_converter<T>::convert(object) };
}

template <class Result>
LTTCTF_CXX_INLINE_ uint64_t *append(uint64_t *slot, const converted<Result> &field)
{
	return append(slot, to_value(field.result, 0));
}

template <class Field> LTTCTF_CXX_INLINE_ uint64_t first_slot(const Field &field)
{
	uint64_t slots[2];

	append(slots, field);
	return slots[0];
}

/* std::optional of a string is that string or a null one, and any other is a list of 0 or 1. */
template <class T, class = decltype(some<T>().has_value()), unconverted<T> = 0,
	  when<std::is_same<decltype(to_value(*some<T>(), 0)), string_value>::value> = 0>
LTTCTF_CXX_INLINE_ string_value to_value(const T &optional, long)
{
	return optional.has_value() ? to_value(*optional, 0) : string_value{ { 0, ~uint64_t{} } };
}

template <int Element> struct optional_value {
	static constexpr int code = sequence_of(Element);
	uint64_t element;
	uint64_t size;
};

template <class T, class = decltype(some<T>().has_value()), unconverted<T> = 0,
	  int Element = decltype(to_value(*some<T>(), 0))::code,
	  when<Element != LTTCTF_TYPE_STRING> = 0>
LTTCTF_CXX_INLINE_ optional_value<Element> to_value(const T &optional, long)
{
	if (!optional.has_value())
		return { 0, 0 };
	return { first_slot(to_value(*optional, 0)), lttctf_element_bytes(Element) };
}

template <int Element>
LTTCTF_CXX_INLINE_ uint64_t *append(uint64_t *slot, const optional_value<Element> &field)
{
	slot[0] = reinterpret_cast<uint64_t>(&field.element);
	slot[1] = field.size;
	return slot + 2;
}

} // namespace lttctf_detail
}

#endif
