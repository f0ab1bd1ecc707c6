/* The fields (see fields.h) that the wrappers stand for. */
#ifndef LTTCTF_DETAIL_WRAPPERS_H
#define LTTCTF_DETAIL_WRAPPERS_H

#pragma GCC system_header

#include <lttctf/detail/fields.h>

/* clang-format off */

#define LTTCTF_NUMBER_FIELD_(kind, name, constant, value, argument, extra) \
	LTTCTF_WRAP_(constant, (1), (LTTCTF_PUT_NUMBER_(value)), \
		     (kind, name, (LTTCTF_TYPE_OF_(value)), argument, extra))

/* A char pointer is an address like any other. A string object has no elements, and is refused. */
#define LTTCTF_WITH_KEY_(name, key, ...) \
	(name, LTTCTF_NUMBER_FIELD_(LTTCTF_KEY_NODE, "key", lttctf_field_named_key, (key), \
				    (LTTCTF_ELEMENT_OF_((key))), ~), __VA_ARGS__)

/* The body of a macro that takes a key, given how many arguments follow the name. */
#define LTTCTF_IF_KEYED_(body, count) LTTCTF_SECOND_(LTTCTF_PASTE_(LTTCTF_KEYLESS_, count), body)
#define LTTCTF_KEYLESS_0 ~, LTTCTF_KEYLESS_
#define LTTCTF_KEYLESS_(...) LTTCTF_CHECK_(0, "give a key after the name, as in (app, request, id)")

#define LTTCTF_COUNTER_FIELD_(value) \
	(lttctf_field_named_value, (1), (LTTCTF_PUT_(value)), \
	 (LTTCTF_COUNTER_NODE, "value", (LTTCTF_TYPE_OF_(value)), 0, ~))

#define LTTCTF_LIST_FIELD_(kind, name, constant, pointer, count, argument, is_array) \
	LTTCTF_WRAP_(constant, (2), \
		     (LTTCTF_PUT_ADDRESS_(pointer), LTTCTF_PUT_NUMBER_(count), \
		      lttctf_size_list(lttctf_slot_ - 2, LTTCTF_ELEMENT_OF_(pointer), is_array)), \
		     (kind, name, (LTTCTF_ELEMENT_OF_(pointer)), argument, ~))

/* A label is a constant, (label, value) or (label, low, high). It becomes (low, high, "label"). */
#define LTTCTF_ENUM_FIELD_(e, name, constant, count, expanded, value, ...) \
	LTTCTF_LABELLER_(LTTCTF_TAIL_ expanded)(, name, constant, count, (value), e##__VA_ARGS__)
#define LTTCTF_LABELLER_(...) \
	LTTCTF_IF_OVER_128_(LTTCTF_TOO_MANY_LABELS_, LTTCTF_LABELLED_, __VA_ARGS__)
#define LTTCTF_TOO_MANY_LABELS_(e, name, constant, ...) \
	LTTCTF_WRAP_(constant, (0), ((void)0), \
		     LTTCTF_MISTAKE_NODE_("field " name " has more than 128 labels"))
#define LTTCTF_LABELLED_(e, name, constant, count, value, ...) \
	LTTCTF_NUMBER_FIELD_(LTTCTF_ENUM_NODE, name, constant, value, count, \
			     (count LTTCTF_EACH_(, count, LTTCTF_LABEL_, ~, e##__VA_ARGS__), ~))
#define LTTCTF_LABEL_(e, x, word, byte, label) \
	, LTTCTF_SECOND_(LTTCTF_PROBE_RANGE_ e##label, LTTCTF_CONSTANT_LABEL_)(, e##label)
#define LTTCTF_PROBE_RANGE_(...) ~, LTTCTF_BRACKETED_LABEL_, ~
#define LTTCTF_CONSTANT_LABEL_(e, label) (LTTCTF_EACH_LABEL_HAS_ONE_VALUE_(label), label, #label)
#define LTTCTF_EACH_LABEL_HAS_ONE_VALUE_(value) value
#define LTTCTF_BRACKETED_LABEL_(e, label) LTTCTF_RANGE_LABEL_ e##label
#define LTTCTF_RANGE_LABEL_(label, ...) \
	(LTTCTF_HEAD_(__VA_ARGS__, ~), LTTCTF_SECOND_(__VA_ARGS__, __VA_ARGS__), #label)

#define LTTCTF_STRUCT_FIELD_(e, count, expanded, name, ...) \
	LTTCTF_STRUCT_OF_(#name, lttctf_field_named_##name, \
			  LTTCTF_FIELDS_(, count, expanded, e##__VA_ARGS__))
#define LTTCTF_STRUCT_OF_(name, constant, ...) \
	LTTCTF_WRAP_(constant, (0 LTTCTF_JOIN_(LTTCTF_SLOTS_, __VA_ARGS__)), \
		     ((void)0 LTTCTF_JOIN_(LTTCTF_PACKINGS_, __VA_ARGS__)), \
		     LTTCTF_HOLDER_NODES_(LTTCTF_STRUCT_NODE, name, 0, __VA_ARGS__))

/* The selector is pushed on a stack, and each option counts it down. */
#define LTTCTF_VARIANT_FIELD_(e, name, constant, count, expanded, selector, ...) \
	LTTCTF_VARIANT_OF_(name, constant, (LTTCTF_HEAD_ expanded), \
			   LTTCTF_FIELDS_(, count, expanded, e##__VA_ARGS__))
#define LTTCTF_VARIANT_OF_(name, constant, selector, ...) \
	LTTCTF_WRAP_(constant, (1 LTTCTF_JOIN_(LTTCTF_SLOTS_, __VA_ARGS__)), \
		     (LTTCTF_PUT_NUMBER_(selector), *++lttctf_choice_ = lttctf_slot_[-1] \
		      LTTCTF_JOIN_(LTTCTF_OPTIONS_, __VA_ARGS__), --lttctf_choice_), \
		     LTTCTF_HOLDER_NODES_(LTTCTF_VARIANT_NODE, name, (LTTCTF_TYPE_OF_(selector)), \
					  __VA_ARGS__))
#define LTTCTF_OPTIONS_(constant, slots, packing, ...) \
	, ((*lttctf_choice_)-- == 0 ? (void)packing : \
				      (void)(lttctf_slot_ = lttctf_put_zeros(lttctf_slot_, slots)))

#define LTTCTF_HOLDER_NODES_(kind, name, type, ...) \
	(kind, name, type, LTTCTF_HEAD_(__VA_ARGS__), \
	 (lttctf_no_field_ LTTCTF_JOIN_(LTTCTF_CONSTANTS_, __VA_ARGS__))) \
	LTTCTF_JOIN_(LTTCTF_NODES_, __VA_ARGS__)

/* clang-format on */

#endif
