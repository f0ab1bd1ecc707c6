/*
 * LTTCTF_SITE_(variable, "name", level, group, role, count, fields..., ~) defines a site and its
 * descriptor, and declares `variable` as the site's address. LTTCTF_SITE_AT_ takes a source line
 * first. A field is ("name", type code, anything), and for a type that has rows
 * ("name", type code, anything, LTTCTF_ROWS_(element, count, label count, labels..., ~)), where a
 * label is (low, high, "text").
 */
#ifndef LTTCTF_DETAIL_SITE_H
#define LTTCTF_DETAIL_SITE_H

#pragma GCC system_header

#include <lttctf/abi.h>
#include <lttctf/detail/each.h>

/* clang-format off */

#define LTTCTF_SITE_(...) LTTCTF_SITE_AT_(0, __VA_ARGS__)

#define LTTCTF_NAME_OF_(name, ...) name
#define LTTCTF_CONSTANT_OF_(name, constant, ...) constant
#define LTTCTF_ROWS_OF_(name, constant, ...) LTTCTF_SECOND_(__VA_ARGS__, (LTTCTF_NO_ROWS_, ~))
#define LTTCTF_ROWS_(...) (LTTCTF_SOME_ROWS_, __VA_ARGS__)

/*
 * m(field number, row number, first, second, "text") for each row of a field. It is used within
 * LTTCTF_EACH_, which cannot call itself, so it waits for the result to be scanned once more.
 */
#define LTTCTF_EACH_ROW_(e, m, word, byte, field) \
	LTTCTF_WALK_ROWS_ LTTCTF_NOTHING_() ((m, 1##word##byte), LTTCTF_ROWS_OF_ field)
#define LTTCTF_WALK_ROWS_(x, rows) LTTCTF_CALL_WALKER_(x, LTTCTF_UNWRAP_ rows)
#define LTTCTF_CALL_WALKER_(...) LTTCTF_PICK_WALKER_(__VA_ARGS__)
#define LTTCTF_PICK_WALKER_(x, walker, ...) walker(x, __VA_ARGS__)
#define LTTCTF_NO_ROWS_(...)
#define LTTCTF_SOME_ROWS_(x, element, count, label_count, ...) \
	LTTCTF_ROW_(, x, 0, , (element, count, "")) \
	LTTCTF_EACH_(, label_count, LTTCTF_ROW_, x, __VA_ARGS__)
#define LTTCTF_ROW_(e, x, word, byte, row) \
	LTTCTF_CALL_ROW_(LTTCTF_UNWRAP_ x, 1##word##byte, LTTCTF_UNWRAP_ row)
#define LTTCTF_CALL_ROW_(...) LTTCTF_PICK_ROW_(__VA_ARGS__)
#define LTTCTF_PICK_ROW_(m, field, row, first, second, text) \
	m(field, row, ((uint64_t)(first)), ((uint64_t)(second)), text)
#define LTTCTF_ALL_ROWS_(m, count, ...) \
	LTTCTF_RESCAN_(LTTCTF_EACH_(, count, LTTCTF_EACH_ROW_, m, __VA_ARGS__))
#define LTTCTF_RESCAN_(...) __VA_ARGS__

/* clang-format on */

#if (defined(__x86_64__) || defined(__aarch64__)) && !defined(LTTCTF_PORTABLE_SITES)
#include <lttctf/detail/site-assembly.h>
#else
#include <lttctf/detail/site-portable.h>
#endif

#endif
