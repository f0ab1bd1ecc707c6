/* Turns a tracepoint's arguments into a site, a test and a call. */
#ifndef LTTCTF_DETAIL_EVENT_H
#define LTTCTF_DETAIL_EVENT_H

#pragma GCC system_header

#include <lttctf/abi.h>
#include <lttctf/detail/fields.h>
#include <lttctf/detail/nodes.h>
#include <lttctf/detail/site.h>
#include <lttctf/detail/slots.h>
#include <lttctf/detail/usdt.h>

#ifdef __cplusplus
#include <lttctf/detail/classes-cxx.h>
#else
#include <lttctf/detail/values-c.h>
#endif

/* clang-format off */

/* A disabled tracepoint stays as dead code, so that it is checked and its variables are used. */
#ifdef LTTCTF_DISABLE
#define LTTCTF_DECLARE_SITE_(line, variable, ...) struct lttctf_site *variable = LTTCTF_NULL_; (void)variable;
#define LTTCTF_IS_ON_(site) 0
#define LTTCTF_SOURCE_(line, name)
#define LTTCTF_DECLARE_SPAN_(span) struct lttctf_span span
#else
#define LTTCTF_DECLARE_SITE_(...) LTTCTF_SITE_AT_(__VA_ARGS__)
#define LTTCTF_IS_ON_(site) lttctf_site_is_on(site)
#define LTTCTF_SOURCE_ LTTCTF_NOTE_SOURCE_
#define LTTCTF_DECLARE_SPAN_ LTTCTF_SCOPED_SPAN_
#endif

/* The constants make a provider or a name that is no identifier fail to compile. */
#define LTTCTF_EVENT_(e, body, level, line, provider, provider_constant, count, expanded, name, ...) \
	body(level, line, provider ":" #name, (provider, #name), LTTCTF_PASTE_(lttctf_span_##name##_, line), \
	     (provider_constant, int lttctf_event_##name), LTTCTF_FIELDS_(, count, expanded, e##__VA_ARGS__))
#define LTTCTF_PASTE_(left, right) left##right

#define LTTCTF_POINT_(...) LTTCTF_POINT_AS_(lttctf_emit, LTTCTF_ROLE_POINT, "", __VA_ARGS__)
#define LTTCTF_BEGIN_REQUEST_(...) \
	LTTCTF_POINT_AS_(lttctf_emit_ordered, LTTCTF_ROLE_REQUEST_BEGIN, "_begin", __VA_ARGS__)
#define LTTCTF_END_REQUEST_(...) \
	LTTCTF_POINT_AS_(lttctf_emit_ordered, LTTCTF_ROLE_REQUEST_END, "_end", __VA_ARGS__)
#define LTTCTF_POINT_AS_(emit, role, suffix, level, line, name, probe, span, constants, ...) \
	LTTCTF_STATEMENT_((line, name suffix, level, role), probe, suffix, constants, (), \
			  (emit(lttctf_site_, LTTCTF_SLOTS_OR_NULL_)), __VA_ARGS__)

#define LTTCTF_SPAN_(...) LTTCTF_SPAN_AS_(LTTCTF_ROLE_SPAN_BEGIN, __VA_ARGS__)
#define LTTCTF_STAGE_(...) LTTCTF_SPAN_AS_(LTTCTF_ROLE_STAGE_BEGIN, __VA_ARGS__)
#define LTTCTF_SPAN_AS_(role, level, line, name, probe, span, constants, ...) \
	LTTCTF_DECLARE_END_PROBE_(span) \
	LTTCTF_DECLARE_SPAN_(span); \
	LTTCTF_STATEMENT_((line, name "_begin", level, role), probe, "_begin", constants, \
		(LTTCTF_DECLARE_SITE_(line, lttctf_end_, name "_end", level, 0, LTTCTF_ROLE_SPAN_END, 0, ~) \
		 LTTCTF_SOURCE_(line, name "_end") LTTCTF_ARM_END_PROBE_(span, probe)), \
		(lttctf_span_begin(lttctf_site_, LTTCTF_SLOTS_OR_NULL_, &span, lttctf_end_)), __VA_ARGS__)

#define LTTCTF_SLOTS_OR_NULL_ (lttctf_slot_ == lttctf_slots_ ? LTTCTF_NULL_ : lttctf_slots_)

/* Packing and call are one expression, so that temporaries live until the event is written. */
#define LTTCTF_STATEMENT_(head, probe, suffix, constants, preparation, call, ...) \
	do { \
		LTTCTF_GUARD_(LTTCTF_UNWRAP_ head, probe, ( \
			uint64_t lttctf_slots_[(unsigned int)(1 LTTCTF_JOIN_(LTTCTF_SLOTS_, __VA_ARGS__))]; \
			uint64_t *lttctf_slot_ = lttctf_slots_; \
			LTTCTF_UNWRAP_ preparation \
			(void)0 LTTCTF_JOIN_(LTTCTF_PACKINGS_, __VA_ARGS__), LTTCTF_FIRE_AND_(probe, suffix, call); \
		), LTTCTF_LIMIT_NODES_(~ LTTCTF_JOIN_(LTTCTF_NODES_, __VA_ARGS__))) \
		LTTCTF_DISTINCT_(LTTCTF_UNWRAP_ constants LTTCTF_JOIN_(LTTCTF_CONSTANTS_, __VA_ARGS__)) \
	} while (0)

#define LTTCTF_LIMIT_NODES_(...) \
	LTTCTF_IF_OVER_32_(LTTCTF_TOO_MANY_NODES_, LTTCTF_COUNTED_, \
			   LTTCTF_WITHOUT_FIRST_(__VA_ARGS__, LTTCTF_END_))(__VA_ARGS__)
#define LTTCTF_WITHOUT_FIRST_(...) LTTCTF_TAIL_(__VA_ARGS__)
#define LTTCTF_TOO_MANY_NODES_(...) 1, LTTCTF_MISTAKE_NODE_(LTTCTF_TOO_MANY_TEXT_), ~

#define LTTCTF_GUARD_(...) LTTCTF_GUARD_NODES_(__VA_ARGS__)
#define LTTCTF_GUARD_NODES_(line, name, level, role, probe, body, count, ...) \
	LTTCTF_EACH_(, count, LTTCTF_NODE_, LTTCTF_DECLARE_NODE_, __VA_ARGS__) \
	LTTCTF_EACH_(, count, LTTCTF_NODE_, LTTCTF_CHECK_NODE_, __VA_ARGS__) \
	LTTCTF_GUARD_SITE_(line, name, level, role, probe, body, \
			   LTTCTF_EACH_(, count, LTTCTF_NODE_, LTTCTF_COUNT_VARIANTS_, __VA_ARGS__), count, \
			   LTTCTF_EACH_(, count, LTTCTF_NODE_, LTTCTF_DESCRIBE_NODE_, __VA_ARGS__) ~)
#define LTTCTF_GUARD_SITE_(line, name, level, role, probe, body, variants, count, ...) \
	LTTCTF_ALL_ROWS_(LTTCTF_CHECK_LABEL_, count, __VA_ARGS__) \
	{ \
		LTTCTF_DECLARE_SITE_(line, lttctf_site_, name, level, 0, role, count, __VA_ARGS__) \
		LTTCTF_IF_WANTED_(LTTCTF_IS_ON_(lttctf_site_), probe, count, __VA_ARGS__) { \
			uint64_t lttctf_choices_[(unsigned int)(1 variants)]; \
			uint64_t *lttctf_choice_ = lttctf_choices_; \
			LTTCTF_UNWRAP_ body \
			LTTCTF_SOURCE_(line, name) \
			(void)lttctf_choice_; \
		} \
	}

#define LTTCTF_PRINTF_(line, ...) \
	do { \
		LTTCTF_DECLARE_SITE_(line, lttctf_site_, "lttctf:printf", LTTCTF_LEVEL_DEBUG, 0, \
				     LTTCTF_ROLE_POINT, 1, ("msg", LTTCTF_TYPE_STRING, ~), ~) \
		if (LTTCTF_IS_ON_(lttctf_site_)) { \
			LTTCTF_SOURCE_(line, "lttctf:printf") \
			lttctf_printf(lttctf_site_, __VA_ARGS__); \
		} \
	} while (0)

/* It has the highest level, so that a rule's level does not hide it. */
#define LTTCTF_ENABLED_(name, probe, provider_constant, name_constant) \
	__extension__({ \
		enum { provider_constant, name_constant }; \
		LTTCTF_DECLARE_SITE_(0, lttctf_query_, name, LTTCTF_LEVEL_EMERG, 0, LTTCTF_ROLE_QUERY, 0, ~) \
		LTTCTF_IS_ON_(lttctf_query_) != 0 LTTCTF_OR_PROBED_(probe); \
	})

/* clang-format on */

#endif
