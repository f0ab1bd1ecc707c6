/*
 * Counting and walking a macro's arguments without expanding them. The parameter `e` is always
 * empty: pasting it to an argument is what holds the expansion back.
 */
#ifndef LTTCTF_DETAIL_EACH_H
#define LTTCTF_DETAIL_EACH_H

#pragma GCC system_header

/* clang-format off */

/* LTTCTF_COUNT_(~, name, fields...) is the number of fields. */
#define LTTCTF_COUNT_(first, ...) LTTCTF_PICK_COUNT_(first, ##__VA_ARGS__, \
	32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, \
	16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define LTTCTF_PICK_COUNT_(first, name, \
	a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, \
	a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, count, ...) count

/*
 * LTTCTF_EACH_(, count, m, x, arguments..., ~) is m(, x, word, byte, argument) for each argument.
 * Word and byte give each one a place of its own among eight 4-byte words.
 */
#define LTTCTF_EACH_(e, count, m, x, ...) LTTCTF_EACH_##count(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_0(e, m, x, ...)
#define LTTCTF_EACH_1(e, m, x, a, ...) m(, x, 0, 0, e##a) LTTCTF_EACH_0(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_2(e, m, x, a, ...) m(, x, 0, 1, e##a) LTTCTF_EACH_1(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_3(e, m, x, a, ...) m(, x, 0, 2, e##a) LTTCTF_EACH_2(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_4(e, m, x, a, ...) m(, x, 0, 3, e##a) LTTCTF_EACH_3(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_5(e, m, x, a, ...) m(, x, 1, 0, e##a) LTTCTF_EACH_4(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_6(e, m, x, a, ...) m(, x, 1, 1, e##a) LTTCTF_EACH_5(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_7(e, m, x, a, ...) m(, x, 1, 2, e##a) LTTCTF_EACH_6(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_8(e, m, x, a, ...) m(, x, 1, 3, e##a) LTTCTF_EACH_7(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_9(e, m, x, a, ...) m(, x, 2, 0, e##a) LTTCTF_EACH_8(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_10(e, m, x, a, ...) m(, x, 2, 1, e##a) LTTCTF_EACH_9(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_11(e, m, x, a, ...) m(, x, 2, 2, e##a) LTTCTF_EACH_10(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_12(e, m, x, a, ...) m(, x, 2, 3, e##a) LTTCTF_EACH_11(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_13(e, m, x, a, ...) m(, x, 3, 0, e##a) LTTCTF_EACH_12(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_14(e, m, x, a, ...) m(, x, 3, 1, e##a) LTTCTF_EACH_13(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_15(e, m, x, a, ...) m(, x, 3, 2, e##a) LTTCTF_EACH_14(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_16(e, m, x, a, ...) m(, x, 3, 3, e##a) LTTCTF_EACH_15(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_17(e, m, x, a, ...) m(, x, 4, 0, e##a) LTTCTF_EACH_16(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_18(e, m, x, a, ...) m(, x, 4, 1, e##a) LTTCTF_EACH_17(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_19(e, m, x, a, ...) m(, x, 4, 2, e##a) LTTCTF_EACH_18(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_20(e, m, x, a, ...) m(, x, 4, 3, e##a) LTTCTF_EACH_19(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_21(e, m, x, a, ...) m(, x, 5, 0, e##a) LTTCTF_EACH_20(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_22(e, m, x, a, ...) m(, x, 5, 1, e##a) LTTCTF_EACH_21(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_23(e, m, x, a, ...) m(, x, 5, 2, e##a) LTTCTF_EACH_22(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_24(e, m, x, a, ...) m(, x, 5, 3, e##a) LTTCTF_EACH_23(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_25(e, m, x, a, ...) m(, x, 6, 0, e##a) LTTCTF_EACH_24(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_26(e, m, x, a, ...) m(, x, 6, 1, e##a) LTTCTF_EACH_25(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_27(e, m, x, a, ...) m(, x, 6, 2, e##a) LTTCTF_EACH_26(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_28(e, m, x, a, ...) m(, x, 6, 3, e##a) LTTCTF_EACH_27(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_29(e, m, x, a, ...) m(, x, 7, 0, e##a) LTTCTF_EACH_28(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_30(e, m, x, a, ...) m(, x, 7, 1, e##a) LTTCTF_EACH_29(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_31(e, m, x, a, ...) m(, x, 7, 2, e##a) LTTCTF_EACH_30(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_32(e, m, x, a, ...) m(, x, 7, 3, e##a) LTTCTF_EACH_31(, m, x, e##__VA_ARGS__)

/* clang-format on */

#endif
