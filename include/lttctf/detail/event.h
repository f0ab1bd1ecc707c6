/*
 * Turns a tracepoint's arguments into a site, a test and a call. Each field is first brought into
 * one form, ("name", constant, (value)), where `constant` is an enumerator that holds its type
 * code.
 */
#ifndef LTTCTF_DETAIL_EVENT_H
#define LTTCTF_DETAIL_EVENT_H

#pragma GCC system_header

#include <lttctf/abi.h>
#include <lttctf/detail/each.h>
#include <lttctf/detail/site.h>

#ifdef __cplusplus
#include <lttctf/detail/values-cxx.h>
#else
#include <lttctf/detail/values-c.h>
#endif

/* clang-format off */

/* The enumerators also make a name that is repeated, or is no identifier, fail to compile. */
#define LTTCTF_TRACEPOINT_(e, provider, provider_constant, count, name, ...) \
	do { \
		enum { provider_constant = 0, lttctf_event_##name = 0 }; \
		LTTCTF_EVENT_(provider ":" #name, count \
			      LTTCTF_EACH_(, count, LTTCTF_NORMAL_FIELD_, ~, e##__VA_ARGS__), ~) \
	} while (0)

#define LTTCTF_EVENT_(...) LTTCTF_EVENT_BODY_(__VA_ARGS__)
#define LTTCTF_EVENT_BODY_(name, count, ...) \
	LTTCTF_EACH_(, count, LTTCTF_INFER_TYPE_, ~, __VA_ARGS__) \
	LTTCTF_SITE_(lttctf_site_, name, LTTCTF_LEVEL_DEBUG, 0, LTTCTF_ROLE_POINT, count, __VA_ARGS__) \
	if (lttctf_site_is_on(lttctf_site_)) { \
		LTTCTF_EMIT_(lttctf_site_, count, __VA_ARGS__) \
	}

#define LTTCTF_INFER_TYPE_(e, x, word, byte, field) \
	enum { LTTCTF_CONSTANT_OF_ field = LTTCTF_TYPE_OF_(LTTCTF_VALUE_OF_ field) }; \
	LTTCTF_STATIC_ASSERT_((int)LTTCTF_CONSTANT_OF_ field != (int)LTTCTF_TYPE_UNSUPPORTED, \
		"lttctf: field " LTTCTF_NAME_OF_ field \
		" must be an integer of up to 64 bits, a float, a double, a pointer or a string");

/* The probe is called, and so shifts the arguments, only when the field starts with a bracket. */
#define LTTCTF_NORMAL_FIELD_(e, x, word, byte, field) \
	, LTTCTF_SECOND_(LTTCTF_PROBE_PAIR_ e##field)(, e##field)
#define LTTCTF_PROBE_PAIR_(...) ~, LTTCTF_PAIR_FIELD_
#define LTTCTF_SECOND_(...) LTTCTF_PICK_SECOND_(__VA_ARGS__, LTTCTF_VARIABLE_FIELD_, ~)
#define LTTCTF_PICK_SECOND_(first, second, ...) second
#define LTTCTF_VARIABLE_FIELD_(e, name) (#name, lttctf_field_##name, (name))
#define LTTCTF_PAIR_FIELD_(e, pair) LTTCTF_NAMED_FIELD_ e##pair
#define LTTCTF_NAMED_FIELD_(name, ...) (#name, lttctf_field_##name, (__VA_ARGS__))

/* clang-format on */

#endif
