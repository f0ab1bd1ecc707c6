/*
 * Counting and walking a macro's arguments without expanding them. The parameter `e` is always
 * empty: pasting it to an argument is what holds the expansion back.
 */
#ifndef LTTCTF_DETAIL_EACH_H
#define LTTCTF_DETAIL_EACH_H

#pragma GCC system_header

/* clang-format off */

/* LTTCTF_COUNT_(~, name, fields...) is the number of fields, up to 128. */
#define LTTCTF_COUNT_(first, ...) LTTCTF_PICK_COUNT_(first, ##__VA_ARGS__, \
	128, 127, 126, 125, 124, 123, 122, 121, 120, 119, 118, 117, 116, 115, 114, 113, \
	112, 111, 110, 109, 108, 107, 106, 105, 104, 103, 102, 101, 100, 99, 98, 97, \
	96, 95, 94, 93, 92, 91, 90, 89, 88, 87, 86, 85, 84, 83, 82, 81, \
	80, 79, 78, 77, 76, 75, 74, 73, 72, 71, 70, 69, 68, 67, 66, 65, \
	64, 63, 62, 61, 60, 59, 58, 57, 56, 55, 54, 53, 52, 51, 50, 49, \
	48, 47, 46, 45, 44, 43, 42, 41, 40, 39, 38, 37, 36, 35, 34, 33, \
	32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, \
	16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, \
	0, ~)
#define LTTCTF_PICK_COUNT_(first, name, \
	a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, \
	a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, \
	a29, a30, a31, a32, a33, a34, a35, a36, a37, a38, a39, a40, a41, a42, \
	a43, a44, a45, a46, a47, a48, a49, a50, a51, a52, a53, a54, a55, a56, \
	a57, a58, a59, a60, a61, a62, a63, a64, a65, a66, a67, a68, a69, a70, \
	a71, a72, a73, a74, a75, a76, a77, a78, a79, a80, a81, a82, a83, a84, \
	a85, a86, a87, a88, a89, a90, a91, a92, a93, a94, a95, a96, a97, a98, \
	a99, a100, a101, a102, a103, a104, a105, a106, a107, a108, a109, a110, a111, a112, \
	a113, a114, a115, a116, a117, a118, a119, a120, a121, a122, a123, a124, a125, a126, \
	a127, a128, count, ...) count

/*
 * LTTCTF_EACH_(, count, m, x, arguments..., ~) is m(, x, word, byte, argument) for each argument.
 * Word and byte give each one a place of its own among 4-byte words.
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
#define LTTCTF_EACH_33(e, m, x, a, ...) m(, x, 8, 0, e##a) LTTCTF_EACH_32(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_34(e, m, x, a, ...) m(, x, 8, 1, e##a) LTTCTF_EACH_33(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_35(e, m, x, a, ...) m(, x, 8, 2, e##a) LTTCTF_EACH_34(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_36(e, m, x, a, ...) m(, x, 8, 3, e##a) LTTCTF_EACH_35(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_37(e, m, x, a, ...) m(, x, 9, 0, e##a) LTTCTF_EACH_36(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_38(e, m, x, a, ...) m(, x, 9, 1, e##a) LTTCTF_EACH_37(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_39(e, m, x, a, ...) m(, x, 9, 2, e##a) LTTCTF_EACH_38(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_40(e, m, x, a, ...) m(, x, 9, 3, e##a) LTTCTF_EACH_39(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_41(e, m, x, a, ...) m(, x, 10, 0, e##a) LTTCTF_EACH_40(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_42(e, m, x, a, ...) m(, x, 10, 1, e##a) LTTCTF_EACH_41(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_43(e, m, x, a, ...) m(, x, 10, 2, e##a) LTTCTF_EACH_42(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_44(e, m, x, a, ...) m(, x, 10, 3, e##a) LTTCTF_EACH_43(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_45(e, m, x, a, ...) m(, x, 11, 0, e##a) LTTCTF_EACH_44(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_46(e, m, x, a, ...) m(, x, 11, 1, e##a) LTTCTF_EACH_45(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_47(e, m, x, a, ...) m(, x, 11, 2, e##a) LTTCTF_EACH_46(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_48(e, m, x, a, ...) m(, x, 11, 3, e##a) LTTCTF_EACH_47(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_49(e, m, x, a, ...) m(, x, 12, 0, e##a) LTTCTF_EACH_48(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_50(e, m, x, a, ...) m(, x, 12, 1, e##a) LTTCTF_EACH_49(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_51(e, m, x, a, ...) m(, x, 12, 2, e##a) LTTCTF_EACH_50(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_52(e, m, x, a, ...) m(, x, 12, 3, e##a) LTTCTF_EACH_51(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_53(e, m, x, a, ...) m(, x, 13, 0, e##a) LTTCTF_EACH_52(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_54(e, m, x, a, ...) m(, x, 13, 1, e##a) LTTCTF_EACH_53(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_55(e, m, x, a, ...) m(, x, 13, 2, e##a) LTTCTF_EACH_54(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_56(e, m, x, a, ...) m(, x, 13, 3, e##a) LTTCTF_EACH_55(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_57(e, m, x, a, ...) m(, x, 14, 0, e##a) LTTCTF_EACH_56(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_58(e, m, x, a, ...) m(, x, 14, 1, e##a) LTTCTF_EACH_57(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_59(e, m, x, a, ...) m(, x, 14, 2, e##a) LTTCTF_EACH_58(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_60(e, m, x, a, ...) m(, x, 14, 3, e##a) LTTCTF_EACH_59(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_61(e, m, x, a, ...) m(, x, 15, 0, e##a) LTTCTF_EACH_60(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_62(e, m, x, a, ...) m(, x, 15, 1, e##a) LTTCTF_EACH_61(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_63(e, m, x, a, ...) m(, x, 15, 2, e##a) LTTCTF_EACH_62(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_64(e, m, x, a, ...) m(, x, 15, 3, e##a) LTTCTF_EACH_63(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_65(e, m, x, a, ...) m(, x, 16, 0, e##a) LTTCTF_EACH_64(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_66(e, m, x, a, ...) m(, x, 16, 1, e##a) LTTCTF_EACH_65(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_67(e, m, x, a, ...) m(, x, 16, 2, e##a) LTTCTF_EACH_66(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_68(e, m, x, a, ...) m(, x, 16, 3, e##a) LTTCTF_EACH_67(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_69(e, m, x, a, ...) m(, x, 17, 0, e##a) LTTCTF_EACH_68(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_70(e, m, x, a, ...) m(, x, 17, 1, e##a) LTTCTF_EACH_69(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_71(e, m, x, a, ...) m(, x, 17, 2, e##a) LTTCTF_EACH_70(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_72(e, m, x, a, ...) m(, x, 17, 3, e##a) LTTCTF_EACH_71(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_73(e, m, x, a, ...) m(, x, 18, 0, e##a) LTTCTF_EACH_72(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_74(e, m, x, a, ...) m(, x, 18, 1, e##a) LTTCTF_EACH_73(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_75(e, m, x, a, ...) m(, x, 18, 2, e##a) LTTCTF_EACH_74(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_76(e, m, x, a, ...) m(, x, 18, 3, e##a) LTTCTF_EACH_75(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_77(e, m, x, a, ...) m(, x, 19, 0, e##a) LTTCTF_EACH_76(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_78(e, m, x, a, ...) m(, x, 19, 1, e##a) LTTCTF_EACH_77(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_79(e, m, x, a, ...) m(, x, 19, 2, e##a) LTTCTF_EACH_78(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_80(e, m, x, a, ...) m(, x, 19, 3, e##a) LTTCTF_EACH_79(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_81(e, m, x, a, ...) m(, x, 20, 0, e##a) LTTCTF_EACH_80(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_82(e, m, x, a, ...) m(, x, 20, 1, e##a) LTTCTF_EACH_81(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_83(e, m, x, a, ...) m(, x, 20, 2, e##a) LTTCTF_EACH_82(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_84(e, m, x, a, ...) m(, x, 20, 3, e##a) LTTCTF_EACH_83(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_85(e, m, x, a, ...) m(, x, 21, 0, e##a) LTTCTF_EACH_84(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_86(e, m, x, a, ...) m(, x, 21, 1, e##a) LTTCTF_EACH_85(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_87(e, m, x, a, ...) m(, x, 21, 2, e##a) LTTCTF_EACH_86(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_88(e, m, x, a, ...) m(, x, 21, 3, e##a) LTTCTF_EACH_87(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_89(e, m, x, a, ...) m(, x, 22, 0, e##a) LTTCTF_EACH_88(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_90(e, m, x, a, ...) m(, x, 22, 1, e##a) LTTCTF_EACH_89(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_91(e, m, x, a, ...) m(, x, 22, 2, e##a) LTTCTF_EACH_90(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_92(e, m, x, a, ...) m(, x, 22, 3, e##a) LTTCTF_EACH_91(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_93(e, m, x, a, ...) m(, x, 23, 0, e##a) LTTCTF_EACH_92(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_94(e, m, x, a, ...) m(, x, 23, 1, e##a) LTTCTF_EACH_93(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_95(e, m, x, a, ...) m(, x, 23, 2, e##a) LTTCTF_EACH_94(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_96(e, m, x, a, ...) m(, x, 23, 3, e##a) LTTCTF_EACH_95(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_97(e, m, x, a, ...) m(, x, 24, 0, e##a) LTTCTF_EACH_96(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_98(e, m, x, a, ...) m(, x, 24, 1, e##a) LTTCTF_EACH_97(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_99(e, m, x, a, ...) m(, x, 24, 2, e##a) LTTCTF_EACH_98(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_100(e, m, x, a, ...) m(, x, 24, 3, e##a) LTTCTF_EACH_99(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_101(e, m, x, a, ...) m(, x, 25, 0, e##a) LTTCTF_EACH_100(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_102(e, m, x, a, ...) m(, x, 25, 1, e##a) LTTCTF_EACH_101(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_103(e, m, x, a, ...) m(, x, 25, 2, e##a) LTTCTF_EACH_102(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_104(e, m, x, a, ...) m(, x, 25, 3, e##a) LTTCTF_EACH_103(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_105(e, m, x, a, ...) m(, x, 26, 0, e##a) LTTCTF_EACH_104(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_106(e, m, x, a, ...) m(, x, 26, 1, e##a) LTTCTF_EACH_105(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_107(e, m, x, a, ...) m(, x, 26, 2, e##a) LTTCTF_EACH_106(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_108(e, m, x, a, ...) m(, x, 26, 3, e##a) LTTCTF_EACH_107(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_109(e, m, x, a, ...) m(, x, 27, 0, e##a) LTTCTF_EACH_108(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_110(e, m, x, a, ...) m(, x, 27, 1, e##a) LTTCTF_EACH_109(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_111(e, m, x, a, ...) m(, x, 27, 2, e##a) LTTCTF_EACH_110(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_112(e, m, x, a, ...) m(, x, 27, 3, e##a) LTTCTF_EACH_111(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_113(e, m, x, a, ...) m(, x, 28, 0, e##a) LTTCTF_EACH_112(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_114(e, m, x, a, ...) m(, x, 28, 1, e##a) LTTCTF_EACH_113(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_115(e, m, x, a, ...) m(, x, 28, 2, e##a) LTTCTF_EACH_114(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_116(e, m, x, a, ...) m(, x, 28, 3, e##a) LTTCTF_EACH_115(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_117(e, m, x, a, ...) m(, x, 29, 0, e##a) LTTCTF_EACH_116(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_118(e, m, x, a, ...) m(, x, 29, 1, e##a) LTTCTF_EACH_117(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_119(e, m, x, a, ...) m(, x, 29, 2, e##a) LTTCTF_EACH_118(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_120(e, m, x, a, ...) m(, x, 29, 3, e##a) LTTCTF_EACH_119(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_121(e, m, x, a, ...) m(, x, 30, 0, e##a) LTTCTF_EACH_120(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_122(e, m, x, a, ...) m(, x, 30, 1, e##a) LTTCTF_EACH_121(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_123(e, m, x, a, ...) m(, x, 30, 2, e##a) LTTCTF_EACH_122(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_124(e, m, x, a, ...) m(, x, 30, 3, e##a) LTTCTF_EACH_123(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_125(e, m, x, a, ...) m(, x, 31, 0, e##a) LTTCTF_EACH_124(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_126(e, m, x, a, ...) m(, x, 31, 1, e##a) LTTCTF_EACH_125(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_127(e, m, x, a, ...) m(, x, 31, 2, e##a) LTTCTF_EACH_126(, m, x, e##__VA_ARGS__)
#define LTTCTF_EACH_128(e, m, x, a, ...) m(, x, 31, 3, e##a) LTTCTF_EACH_127(, m, x, e##__VA_ARGS__)

/*
 * LTTCTF_ZIP_(, count, m, (others..., ~), arguments..., ~) is m(, argument, (other, rest...)) for
 * each argument, and then m##REST_(rest...).
 */
#define LTTCTF_ZIP_(e, count, m, x, ...) LTTCTF_ZIP_##count(, m, x, e##__VA_ARGS__)
#define LTTCTF_ZIP_0(e, m, x, ...) m##REST_ x
#define LTTCTF_ZIP_1(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_0(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_2(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_1(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_3(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_2(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_4(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_3(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_5(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_4(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_6(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_5(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_7(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_6(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_8(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_7(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_9(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_8(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_10(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_9(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_11(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_10(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_12(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_11(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_13(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_12(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_14(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_13(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_15(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_14(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_16(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_15(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_17(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_16(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_18(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_17(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_19(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_18(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_20(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_19(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_21(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_20(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_22(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_21(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_23(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_22(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_24(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_23(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_25(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_24(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_26(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_25(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_27(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_26(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_28(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_27(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_29(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_28(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_30(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_29(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_31(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_30(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)
#define LTTCTF_ZIP_32(e, m, x, a, ...) m(, e##a, x) LTTCTF_ZIP_31(, m, (LTTCTF_TAIL_ x), e##__VA_ARGS__)

#define LTTCTF_HEAD_(first, ...) first
#define LTTCTF_TAIL_(first, ...) __VA_ARGS__
#define LTTCTF_UNWRAP_(...) __VA_ARGS__
#define LTTCTF_NOTHING_()

#define LTTCTF_SECOND_(...) LTTCTF_PICK_SECOND_(__VA_ARGS__, ~)
#define LTTCTF_PICK_SECOND_(first, second, ...) second

#define LTTCTF_TEXT_OF_(x) LTTCTF_QUOTE_(x)
#define LTTCTF_QUOTE_(x) #x

/* clang-format on */

#endif
