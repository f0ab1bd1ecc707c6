/*
 * The shim's events. A list of fields is written with no commas between them:
 *
 *	#define FIELDS INT("fd", int, fd) STRING("path", path)
 *	DEFINE_SITE(some_site, "libc:some", FILES, POINT, FIELDS)
 *	...
 *	RECORD(some_site, FIELDS);
 */
#ifndef LTTCTF_PRELOAD_EVENT_EVENT_H
#define LTTCTF_PRELOAD_EVENT_EVENT_H

#include <lttctf/detail/site.h>

#include "liblttctf/emit/emit.h"
#include "liblttctf/emit/clock-fence.h"

/* Set while this thread makes calls for the shim, which are not the program's. */
extern LTTCTF_THREAD_LOCAL bool event_is_muted __attribute__((visibility("hidden")));

#define IS_ON(site) (lttctf_site_is_on(site()) && !event_is_muted)

/* clang-format off */

#define INTEGER_CODE(type) LTTCTF_INTEGER_TYPE_(sizeof(type), (type)-1 < (type)1)
#define UNSIGNED_CODE(type) LTTCTF_INTEGER_TYPE_(sizeof(type), 0)

#define INT(name, type, value) , (name, INTEGER_CODE(type), ((uint64_t)(type)(value)))
#define HEX(name, type, value) , (name, UNSIGNED_CODE(type) + LTTCTF_INTEGER_HEX, ((uint64_t)(value)))
#define OCTAL(name, type, value) , (name, UNSIGNED_CODE(type) + LTTCTF_INTEGER_OCTAL, ((uint64_t)(value)))
#define BOOL(name, value) , (name, LTTCTF_TYPE_BOOL, ((uint64_t)!!(value)))
#define POINTER(name, value) , (name, LTTCTF_TYPE_POINTER, ((uintptr_t)(value)))
/* Give NULL for an absent text: babeltrace2 2.0 shows an empty one as the one before. */
#define STRING(name, value) , (name, LTTCTF_TYPE_STRING, ((uintptr_t)(value), UINT64_MAX))

#define POINTER_LIST(name, start, size) , (name, LTTCTF_TYPE_POINTER_LIST, ((uintptr_t)(start), size))
#define STRING_LIST(name, start, size) , (name, LTTCTF_TYPE_STRING_LIST, ((uintptr_t)(start), size))

#define UNWRAP(...) __VA_ARGS__
#define APPLY(macro, ...) macro(__VA_ARGS__)

/* Defines a function that returns the site. Equal events share one site, wherever defined. */
#define DEFINE_SITE(function, name, group, role, ...) \
	static inline struct lttctf_site *function(void) \
	{ \
		DECLARE_SITE(site, name, LTTCTF_GROUP_##group, LTTCTF_ROLE_##role, \
			     APPLY(LTTCTF_COUNT_, ~, ~ __VA_ARGS__) __VA_ARGS__, ~) \
		return site; \
	}
#define DECLARE_SITE(variable, name, group, role, ...) \
	APPLY(LTTCTF_SITE_, variable, name, LTTCTF_LEVEL_DEBUG, group, role, __VA_ARGS__)

#define SLOTS(...) SLOTS_OF(APPLY(LTTCTF_COUNT_, ~, ~ __VA_ARGS__) __VA_ARGS__, ~)
#define SLOTS_OF(...) SLOT_ARRAY(__VA_ARGS__)
#define SLOT_ARRAY(count, ...) ((const uint64_t[]){ LTTCTF_EACH_(, count, SLOT_ITEM, ~, __VA_ARGS__) })
#define SLOT_ITEM(e, x, word, byte, field) SLOT_VALUES field,
#define SLOT_VALUES(name, code, values) UNWRAP values

/* For an event whose order among threads does not matter, and which so needs no fence. */
#define RECORD_UNORDERED(site, ...) \
	do { \
		if (IS_ON(site)) \
			lttctf_emit(site(), SLOTS(__VA_ARGS__)); \
	} while (0)

#define RECORD(site, ...) \
	do { \
		if (IS_ON(site)) { \
			clock_fence(); \
			lttctf_emit(site(), SLOTS(__VA_ARGS__)); \
		} \
	} while (0)

/* The halves of a span. They share a scope, so a filter's result on the first holds for both. */
#define RECORD_BEGIN(site, ...) \
	struct lttctf_span_start span_start = { 0 }; \
	do { \
		if (lttctf_site_is_on(site())) { \
			clock_fence(); \
			lttctf_emit_begin(site(), SLOTS(__VA_ARGS__), &span_start); \
		} \
	} while (0)

#define RECORD_END(site, ...) \
	do { \
		if (lttctf_site_is_on(site())) { \
			clock_fence(); \
			lttctf_emit_end(site(), SLOTS(__VA_ARGS__), &span_start); \
		} \
	} while (0)

/* clang-format on */

#endif
