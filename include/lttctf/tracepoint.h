/*
 * One-line tracepoints for C11 and C++11 onward. Link with `pkg-config --libs lttctf`, or compile
 * them away with -DLTTCTF_DISABLE. With -DLTTCTF_USDT they are USDT probes too, for other tracers.
 *
 *	TRACEPOINT(app, started);
 *	TRACEPOINT(app, request, id, path);		a variable names its field
 *	TRACEPOINT(app, reply, (status, r->status));	or (name, expression)
 *
 * The event is named provider:name and takes up to 32 fields, whose types are inferred. Arguments
 * are evaluated once, left to right, when the event is on, and never when it is off. A tracepoint
 * keeps errno and may be used in a signal handler.
 *
 * In C++, a type of your own becomes a field by way of a function that returns one of the others:
 *
 *	template <> struct lttctf_converter<Money> {
 *		static long convert(const Money &money) { return money.cents; }
 *	};
 */
#ifndef LTTCTF_TRACEPOINT_H
#define LTTCTF_TRACEPOINT_H

/* The macros use GNU extensions, which must not trip the user's -Wpedantic. */
#pragma GCC system_header

#include <lttctf/detail/event.h>
#include <lttctf/detail/wrappers.h>

/* clang-format off */

/* Pasting passes the arguments on unexpanded, so that `unix` and `errno` are usable names. */
#define TRACEPOINT(provider, ...) \
	LTTCTF_EVENT_(, LTTCTF_POINT_, LTTCTF_LEVEL_DEBUG, __LINE__, #provider, lttctf_provider_##provider, \
		      LTTCTF_COUNT_(~, ##__VA_ARGS__), (__VA_ARGS__, LTTCTF_END_), ##__VA_ARGS__, ~)

/* The level is EMERG, ALERT, CRIT, ERR, WARNING, NOTICE, INFO or DEBUG. */
#define TRACEPOINT_LEVEL(level, provider, ...) \
	LTTCTF_EVENT_(, LTTCTF_POINT_, LTTCTF_LEVEL_##level, __LINE__, #provider, lttctf_provider_##provider, \
		      LTTCTF_COUNT_(~, ##__VA_ARGS__), (__VA_ARGS__, LTTCTF_END_), ##__VA_ARGS__, ~)

/* Records provider:name_begin with the fields, and provider:name_end when the scope is left. */
#define TRACEPOINT_SPAN(provider, ...) \
	LTTCTF_EVENT_(, LTTCTF_SPAN_, LTTCTF_LEVEL_DEBUG, __LINE__, #provider, lttctf_provider_##provider, \
		      LTTCTF_COUNT_(~, ##__VA_ARGS__), (__VA_ARGS__, LTTCTF_END_), ##__VA_ARGS__, ~)

#define TRACEPOINT_SPAN_LEVEL(level, provider, ...) \
	LTTCTF_EVENT_(, LTTCTF_SPAN_, LTTCTF_LEVEL_##level, __LINE__, #provider, lttctf_provider_##provider, \
		      LTTCTF_COUNT_(~, ##__VA_ARGS__), (__VA_ARGS__, LTTCTF_END_), ##__VA_ARGS__, ~)

/*
 * TRACEPOINT_BEGIN(provider, name, key, fields...) and TRACEPOINT_END are the halves of a request,
 * which is a span that any thread of the process may end. The key is an integer or a pointer, which
 * no other open request of this name has. Its field is named `key`.
 */
#define TRACEPOINT_BEGIN(provider, ...) \
	LTTCTF_EVENT_(, LTTCTF_IF_KEYED_(LTTCTF_BEGIN_REQUEST_, LTTCTF_COUNT_(~, ##__VA_ARGS__)), \
		      LTTCTF_LEVEL_DEBUG, __LINE__, #provider, lttctf_provider_##provider, \
		      LTTCTF_COUNT_(~, ##__VA_ARGS__), LTTCTF_WITH_KEY_(__VA_ARGS__, LTTCTF_END_), ##__VA_ARGS__, ~)

#define TRACEPOINT_END(provider, ...) \
	LTTCTF_EVENT_(, LTTCTF_IF_KEYED_(LTTCTF_END_REQUEST_, LTTCTF_COUNT_(~, ##__VA_ARGS__)), \
		      LTTCTF_LEVEL_DEBUG, __LINE__, #provider, lttctf_provider_##provider, \
		      LTTCTF_COUNT_(~, ##__VA_ARGS__), LTTCTF_WITH_KEY_(__VA_ARGS__, LTTCTF_END_), ##__VA_ARGS__, ~)

/* TRACEPOINT_STAGE(provider, name, key, fields...): a TRACEPOINT_SPAN that works for that request. */
#define TRACEPOINT_STAGE(provider, ...) \
	LTTCTF_EVENT_(, LTTCTF_IF_KEYED_(LTTCTF_STAGE_, LTTCTF_COUNT_(~, ##__VA_ARGS__)), \
		      LTTCTF_LEVEL_DEBUG, __LINE__, #provider, lttctf_provider_##provider, \
		      LTTCTF_COUNT_(~, ##__VA_ARGS__), LTTCTF_WITH_KEY_(__VA_ARGS__, LTTCTF_END_), ##__VA_ARGS__, ~)

/* Sets a level of the process, such as a queue's length, to a number. Its field is named `value`. */
#define TRACEPOINT_COUNTER(provider, name, value) \
	LTTCTF_POINT_AS_(lttctf_emit_ordered, LTTCTF_ROLE_COUNTER, "", LTTCTF_LEVEL_DEBUG, __LINE__, \
			 #provider ":" #name, (#provider, #name), ~, \
			 (lttctf_provider_##provider, int lttctf_event_##name), 1, LTTCTF_COUNTER_FIELD_((value)), ~)

/* Records lttctf:printf { msg }. It calls vsnprintf(), so it is not for signal handlers. */
#define TRACEPOINT_PRINTF(...) LTTCTF_PRINTF_(__LINE__, __VA_ARGS__)

/* Whether a rule of some running session matches provider:name. */
#define TRACEPOINT_ENABLED(provider, name) \
	LTTCTF_ENABLED_(#provider ":" #name, (#provider, #name), lttctf_provider_##provider, \
			lttctf_event_##name)

/* ---- Wrappers, which stand wherever a field may ---- */

/* LTTCTF_HEX(name, value): an integer or an address, shown in that base. */
#define LTTCTF_HEX(name, ...) \
	LTTCTF_NUMBER_FIELD_(LTTCTF_STYLE_NODE, #name, lttctf_field_named_##name, (__VA_ARGS__), LTTCTF_INTEGER_HEX, ~)
#define LTTCTF_OCT(name, ...) \
	LTTCTF_NUMBER_FIELD_(LTTCTF_STYLE_NODE, #name, lttctf_field_named_##name, (__VA_ARGS__), LTTCTF_INTEGER_OCTAL, ~)
#define LTTCTF_BIN(name, ...) \
	LTTCTF_NUMBER_FIELD_(LTTCTF_STYLE_NODE, #name, lttctf_field_named_##name, (__VA_ARGS__), LTTCTF_INTEGER_BINARY, ~)

/* LTTCTF_NET(name, value): an integer that is in network byte order already, such as sin_port. */
#define LTTCTF_NET(name, ...) \
	LTTCTF_NUMBER_FIELD_(LTTCTF_STYLE_NODE, #name, lttctf_field_named_##name, (__VA_ARGS__), LTTCTF_INTEGER_NETWORK, ~)

/* Packed into 1 to 64 bits, and signed if the value's type is. One that does not fit is kept whole. */
#define LTTCTF_BITS(name, value, width) \
	LTTCTF_NUMBER_FIELD_(LTTCTF_BITS_NODE, #name, lttctf_field_named_##name, (value), (width), ~)

/* The length is a constant. */
#define LTTCTF_ARRAY(name, pointer, length) \
	LTTCTF_LIST_FIELD_(LTTCTF_ARRAY_NODE, #name, lttctf_field_named_##name, (pointer), (length), (length), 1)

#define LTTCTF_SEQUENCE(name, pointer, count) \
	LTTCTF_LIST_FIELD_(LTTCTF_SEQUENCE_NODE, #name, lttctf_field_named_##name, (pointer), (count), \
			   (LTTCTF_TYPE_OF_((count))), 0)

/* Text that has no terminator. */
#define LTTCTF_TEXT(name, pointer, length) \
	LTTCTF_LIST_FIELD_(LTTCTF_TEXT_NODE, #name, lttctf_field_named_##name, (pointer), (length), \
			   (LTTCTF_TYPE_OF_((length))), 0)

/* LTTCTF_ENUM(name, value, labels...): each a constant, (label, value) or (label, low, high). */
#define LTTCTF_ENUM(name, ...) \
	LTTCTF_ENUM_FIELD_(, #name, lttctf_field_named_##name, LTTCTF_COUNT_(~, ##__VA_ARGS__), \
			   (__VA_ARGS__, LTTCTF_END_), ##__VA_ARGS__, ~)

/* LTTCTF_STRUCT(name, fields...) */
#define LTTCTF_STRUCT(...) \
	LTTCTF_STRUCT_FIELD_(, LTTCTF_COUNT_(~, ##__VA_ARGS__), (__VA_ARGS__, LTTCTF_END_), ##__VA_ARGS__, ~)

/* LTTCTF_VARIANT(name, selector, fields...): only the field at that place, from 0, is evaluated. */
#define LTTCTF_VARIANT(name, ...) \
	LTTCTF_VARIANT_FIELD_(, #name, lttctf_field_named_##name, LTTCTF_COUNT_(~, ##__VA_ARGS__), \
			      (__VA_ARGS__, LTTCTF_END_), ##__VA_ARGS__, ~)

/* clang-format on */

#endif
