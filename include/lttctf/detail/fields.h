/*
 * Brings each argument into one form, the field: (constant, (slots), (packing), nodes...).
 *
 *	constant  an identifier made from its name, so that a repeated name does not compile
 *	slots	  how many it fills
 *	packing	  the expression that evaluates it into them
 *	nodes	  its part of the descriptor (see nodes.h): one, and those of whatever it holds
 *
 * Arguments are passed twice: as written, for their names, and expanded, for their values.
 */
#ifndef LTTCTF_DETAIL_FIELDS_H
#define LTTCTF_DETAIL_FIELDS_H

#pragma GCC system_header

#include <lttctf/detail/each.h>

/* clang-format off */

/*
 * A wrapper expands to ()()()(handler, ...), which no expression starts with, and which stays one
 * argument on its way through a user's own macros.
 */
#define LTTCTF_WRAP_(...) ()()()(LTTCTF_WRAPPED_, __VA_ARGS__)
#define LTTCTF_FORM_OF_(argument) LTTCTF_SECOND_(LTTCTF_PEEL_ argument, LTTCTF_PLAIN_)
#define LTTCTF_PEEL_(...) LTTCTF_PEEL_SECOND_
#define LTTCTF_PEEL_SECOND_(...) LTTCTF_PEEL_THIRD_
#define LTTCTF_PEEL_THIRD_(...) LTTCTF_PEEL_LAST_
#define LTTCTF_PEEL_LAST_(...) ~, __VA_ARGS__

/* The name LTTCTF_END_ closes a list. It is the one item that shifts arguments when called. */
#define LTTCTF_END_() ~, LTTCTF_THEN_
#define LTTCTF_IF_END_(item, then, otherwise) LTTCTF_SECOND_(item(), LTTCTF_OTHERWISE_)(then, otherwise)
#define LTTCTF_THEN_(then, otherwise) then
#define LTTCTF_OTHERWISE_(then, otherwise) otherwise

/* LTTCTF_IF_OVER_32_(then, otherwise, items..., LTTCTF_END_), for any number of items. */
#define LTTCTF_IF_OVER_32_(then, otherwise, ...) \
	LTTCTF_IF_END_(LTTCTF_ITEM_33_(__VA_ARGS__, LTTCTF_ENDS_32_, ~), otherwise, then)
#define LTTCTF_IF_OVER_128_(then, otherwise, ...) \
	LTTCTF_IF_END_(LTTCTF_ITEM_129_(__VA_ARGS__, LTTCTF_ENDS_32_, LTTCTF_ENDS_32_, \
					LTTCTF_ENDS_32_, LTTCTF_ENDS_32_, ~), otherwise, then)
#define LTTCTF_ITEM_129_(...) LTTCTF_PICK_COUNT_(~, ~, __VA_ARGS__)
#define LTTCTF_ITEM_33_(...) LTTCTF_PICK_33_(__VA_ARGS__)
#define LTTCTF_PICK_33_(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, \
	a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, item, ...) item
#define LTTCTF_ENDS_32_ LTTCTF_ENDS_8_, LTTCTF_ENDS_8_, LTTCTF_ENDS_8_, LTTCTF_ENDS_8_
#define LTTCTF_ENDS_8_ LTTCTF_END_, LTTCTF_END_, LTTCTF_END_, LTTCTF_END_, \
		       LTTCTF_END_, LTTCTF_END_, LTTCTF_END_, LTTCTF_END_

/* LTTCTF_COUNTED_(~, items...) is: count, items..., ~ */
#define LTTCTF_COUNTED_(...) LTTCTF_COUNTED_ITEMS_(__VA_ARGS__)
#define LTTCTF_COUNTED_ITEMS_(...) LTTCTF_COUNT_(~, __VA_ARGS__), LTTCTF_TAIL_(__VA_ARGS__, ~)

/*
 * LTTCTF_FIELDS_(, count, (first, expanded..., LTTCTF_END_), as written..., ~) is: count,
 * fields..., ~
 */
#define LTTCTF_FIELDS_(e, count, expanded, ...) \
	LTTCTF_COUNTED_(~ LTTCTF_ZIPPER_(LTTCTF_TAIL_ expanded)( \
		, count, LTTCTF_FIELD_, (LTTCTF_TAIL_ expanded, ~), e##__VA_ARGS__))
#define LTTCTF_ZIPPER_(...) LTTCTF_IF_OVER_32_(LTTCTF_TOO_MANY_, LTTCTF_ZIP_, __VA_ARGS__)
#define LTTCTF_TOO_MANY_(...) , LTTCTF_MISTAKE_(LTTCTF_TOO_MANY_TEXT_)
#define LTTCTF_TOO_MANY_TEXT_ "an event takes at most 32 fields, nested ones included"

#define LTTCTF_FIELD_(e, written, rest) LTTCTF_FIELD_OF_(, e##written, LTTCTF_HEAD_ rest)
#define LTTCTF_FIELD_OF_(e, written, expanded) , LTTCTF_FORM_OF_(expanded)(, e##written, expanded)
#define LTTCTF_FIELD_REST_(first, ...) \
	LTTCTF_IF_END_(first, LTTCTF_NOTHING_, LTTCTF_SURPLUS_)()
#define LTTCTF_SURPLUS_() , LTTCTF_MISTAKE_("a macro may stand for one field only")

#define LTTCTF_WRAPPED_(e, written, expanded) LTTCTF_WRAPPED_PARTS_(LTTCTF_PEEL_ expanded)
#define LTTCTF_WRAPPED_PARTS_(...) LTTCTF_PICK_WRAPPED_(__VA_ARGS__)
#define LTTCTF_PICK_WRAPPED_(first, handler, ...) (__VA_ARGS__)
#define LTTCTF_PLAIN_(e, written, expanded) \
	LTTCTF_SECOND_(LTTCTF_PROBE_PAIR_ e##written, LTTCTF_VARIABLE_)(, e##written, expanded)
/* The probe is called, and so shifts the arguments, only by a bracket. */
#define LTTCTF_PROBE_PAIR_(...) ~, LTTCTF_PAIR_, ~
#define LTTCTF_VARIABLE_(e, name, value) LTTCTF_INFERRED_(#name, lttctf_field_named_##name, (value))
#define LTTCTF_PAIR_(e, written, expanded) \
	LTTCTF_PAIR_PARTS_(LTTCTF_PAIR_NAME_ e##written, (LTTCTF_TAIL_ expanded))
#define LTTCTF_PAIR_NAME_(name, ...) #name, lttctf_field_named_##name
#define LTTCTF_PAIR_PARTS_(...) LTTCTF_INFERRED_(__VA_ARGS__)

#define LTTCTF_INFERRED_(name, constant, value) \
	(constant, (LTTCTF_SLOT_COUNT_(value)), \
	 (LTTCTF_PUT_(value)), (LTTCTF_VALUE_NODE, name, (LTTCTF_TYPE_OF_(value)), 0, ~))
#define LTTCTF_MISTAKE_(text) (lttctf_mistake_, (0), ((void)0), LTTCTF_MISTAKE_NODE_(text))
#define LTTCTF_MISTAKE_NODE_(text) (LTTCTF_MISTAKE_NODE, "mistake", 0, 0, text)

/* The parts of counted fields, joined. Each starts with its separator. */
#define LTTCTF_JOIN_(part, ...) LTTCTF_JOIN_COUNTED_(part, __VA_ARGS__)
#define LTTCTF_JOIN_COUNTED_(part, count, ...) LTTCTF_EACH_(, count, LTTCTF_PART_, part, __VA_ARGS__)
#define LTTCTF_PART_(e, part, word, byte, field) part field
#define LTTCTF_CONSTANTS_(constant, slots, packing, ...) , int constant
#define LTTCTF_SLOTS_(constant, slots, packing, ...) + slots
#define LTTCTF_PACKINGS_(constant, slots, packing, ...) , (void)packing
#define LTTCTF_NODES_(constant, slots, packing, ...) , __VA_ARGS__

/* clang-format on */

#endif
