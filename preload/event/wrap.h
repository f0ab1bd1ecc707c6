/*
 * Turns a table row into a wrapper. A row gives the group, the event, the symbol, the result as
 * (type, kind), and each parameter as (type, name, kind). The kinds are in field-kinds.h.
 *
 *   BLOCKING	a span: libc:EVENT_begin before the call and libc:EVENT_end after it
 *   TRANSFER	the same for a call that moves bytes. The row starts with where they are (data.h)
 *   CALL	one event, stamped after the call
 *   RELEASE	one event, stamped before the call, since another thread may at once acquire what
 *		the call releases
 *   BEFORE_CALL	the same for a call that returns nothing, or never returns
 *
 * A symbol that starts with old_ stands for the old version of a function that glibc has in two.
 * A wrapper whose events are off only jumps to the real function.
 */
#ifndef LTTCTF_PRELOAD_EVENT_WRAP_H
#define LTTCTF_PRELOAD_EVENT_WRAP_H

#include "preload/elf/real-function.h"
#include "preload/event/data.h"
#include "preload/event/early-stamp.h"
#include "preload/event/field-kinds.h"

/* clang-format off */

/* Named apart from the symbol, so that libc's own declarations and macros do not interfere. */
#define WRAPPER(type, symbol, ...) \
	__attribute__((visibility("default"))) type wrap_##symbol(__VA_ARGS__) __asm__(#symbol); \
	type wrap_##symbol(__VA_ARGS__)

#define EACH_PARAMETER(macro, ...) \
	APPLY(LTTCTF_EACH_, , LTTCTF_COUNT_(~, ~, __VA_ARGS__), FOR_PARAMETER, macro, __VA_ARGS__, ~)
#define FOR_PARAMETER(e, macro, word, byte, parameter) macro parameter
#define WITHOUT_FIRST(...) DROP_FIRST(__VA_ARGS__)
#define DROP_FIRST(first, ...) __VA_ARGS__

#define AS_PARAMETER(type, name, kind) , type name
#define AS_ARGUMENT(type, name, kind) , name
#define AS_IN_FIELDS(type, name, kind) IN_##kind(type, name)
#define AS_OUT_FIELDS(type, name, kind) OUT_##kind(type, name)

#define PARAMETERS(...) WITHOUT_FIRST(~ EACH_PARAMETER(AS_PARAMETER, __VA_ARGS__))
#define ARGUMENTS(...) WITHOUT_FIRST(~ EACH_PARAMETER(AS_ARGUMENT, __VA_ARGS__))
#define IN_FIELDS(...) EACH_PARAMETER(AS_IN_FIELDS, __VA_ARGS__)
#define OUT_FIELDS(...) EACH_PARAMETER(AS_OUT_FIELDS, __VA_ARGS__)

#define RESULT_TYPE(type, kind) type
#define RESULT_FIELDS(type, kind) RESULT_##kind(type)

/* Defines the wrapper, and opens the definition of what it runs when `may_be_on`. */
#define TRACED(type, symbol, may_be_on, ...) \
	typedef type symbol##_function(PARAMETERS(__VA_ARGS__)); \
	static void *symbol##_cache; \
	static symbol##_function traced_##symbol; \
	WRAPPER(type, symbol, PARAMETERS(__VA_ARGS__)) \
	{ \
		symbol##_function *real = real_function_cached(&symbol##_cache); \
		\
		if (__builtin_expect(real && !(may_be_on), 1)) \
			return real(ARGUMENTS(__VA_ARGS__)); \
		return traced_##symbol(ARGUMENTS(__VA_ARGS__)); \
	} \
	static __attribute__((noinline)) type traced_##symbol(PARAMETERS(__VA_ARGS__))

#define REAL(symbol) ((symbol##_function *)real_function(&symbol##_cache, #symbol))

/* Binds old_NAME to the version that programs linked with an older glibc ask for. */
#define OLD_VERSION(name) __asm__(".symver old_" #name ", " #name "@GLIBC_2.2.5");

#define DEFINE_SPAN(prefix, event, group, begin_fields, end_fields) \
	DEFINE_SITE(prefix##_begin, "libc:" #event "_begin", group, SPAN_BEGIN, UNWRAP begin_fields) \
	DEFINE_SITE(prefix##_end, "libc:" #event "_end", group, SPAN_END, UNWRAP end_fields)
#define SPAN_MAY_BE_ON(prefix) \
	(lttctf_site_peek(prefix##_begin()) | lttctf_site_peek(prefix##_end()))

#define RECORD_END_WITH_DATA(site, source, ...) \
	do { \
		if (!lttctf_site_is_on(site())) \
			break; \
		clock_fence(); \
		const uint64_t *slots = SLOTS(__VA_ARGS__); \
		\
		if (data_is_wanted(site())) \
			data_emit_end(site(), slots, &span_start, source); \
		else \
			lttctf_emit_end(site(), slots, &span_start); \
	} while (0)
#define RECORD_END_WITHOUT_DATA(site, source, ...) RECORD_END(site, __VA_ARGS__)

#define BLOCKING(...) BLOCKING_WITH_SETUP(, __VA_ARGS__)
#define TRANSFER(...) TRANSFER_WITH_SETUP(, __VA_ARGS__)

/* `setup` declares what the OUT_ fields need to know from before the call. */
#define BLOCKING_WITH_SETUP(setup, ...) SPAN_WRAPPER(RECORD_END_WITHOUT_DATA, setup, , __VA_ARGS__)
#define TRANSFER_WITH_SETUP(...) SPAN_WRAPPER(RECORD_END_WITH_DATA, __VA_ARGS__)

#define SPAN_WRAPPER(record_end, setup, source, group, event, symbol, result, ...) \
	DEFINE_SPAN(symbol, event, group, (IN_FIELDS(__VA_ARGS__)), \
		    (RESULT_FIELDS result OUT_FIELDS(__VA_ARGS__))) \
	TRACED(RESULT_TYPE result, symbol, SPAN_MAY_BE_ON(symbol), __VA_ARGS__) \
	{ \
		RESULT_TYPE result ret; \
		setup \
		\
		RECORD_BEGIN(symbol##_begin, IN_FIELDS(__VA_ARGS__)); \
		ret = REAL(symbol)(ARGUMENTS(__VA_ARGS__)); \
		record_end(symbol##_end, source, RESULT_FIELDS result OUT_FIELDS(__VA_ARGS__)); \
		return ret; \
	}

#define ALL_FIELDS(result, ...) IN_FIELDS(__VA_ARGS__) RESULT_FIELDS result OUT_FIELDS(__VA_ARGS__)

#define CALL(...) CALL_WITH_SETUP(, __VA_ARGS__)
#define CALL_WITH_SETUP(setup, group, event, symbol, result, ...) \
	DEFINE_SITE(symbol##_site, "libc:" #event, group, POINT, ALL_FIELDS(result, __VA_ARGS__)) \
	TRACED(RESULT_TYPE result, symbol, lttctf_site_peek(symbol##_site()), __VA_ARGS__) \
	{ \
		setup \
		RESULT_TYPE result ret = REAL(symbol)(ARGUMENTS(__VA_ARGS__)); \
		\
		RECORD(symbol##_site, ALL_FIELDS(result, __VA_ARGS__)); \
		return ret; \
	}

/* An event with no result, stamped before the call. */
#define BEFORE_CALL(group, event, symbol, ...) \
	DEFINE_SITE(symbol##_site, "libc:" #event, group, POINT, IN_FIELDS(__VA_ARGS__)) \
	TRACED(void, symbol, lttctf_site_peek(symbol##_site()), __VA_ARGS__) \
	{ \
		RECORD(symbol##_site, IN_FIELDS(__VA_ARGS__)); \
		REAL(symbol)(ARGUMENTS(__VA_ARGS__)); \
	}

#define RELEASE(group, event, symbol, result, ...) \
	DEFINE_SITE(symbol##_site, "libc:" #event, group, POINT, ALL_FIELDS(result, __VA_ARGS__)) \
	TRACED(RESULT_TYPE result, symbol, lttctf_site_peek(symbol##_site()), __VA_ARGS__) \
	{ \
		bool is_on = IS_ON(symbol##_site); \
		struct early_stamp before = early_stamp_take(symbol##_site()); \
		RESULT_TYPE result ret = REAL(symbol)(ARGUMENTS(__VA_ARGS__)); \
		\
		if (is_on) \
			early_stamp_emit(symbol##_site(), SLOTS(ALL_FIELDS(result, __VA_ARGS__)), &before); \
		return ret; \
	}

/* clang-format on */

#endif
