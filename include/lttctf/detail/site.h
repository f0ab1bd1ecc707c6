/*
 * LTTCTF_SITE_(variable, "name", level, group, role, count, fields..., ~) defines a site and its
 * descriptor, and declares `variable` as the site's address. A field is ("name", type code, value).
 */
#ifndef LTTCTF_DETAIL_SITE_H
#define LTTCTF_DETAIL_SITE_H

#pragma GCC system_header

#include <lttctf/abi.h>
#include <lttctf/detail/each.h>

/* clang-format off */

#define LTTCTF_NAME_OF_(name, constant, value) name
#define LTTCTF_CONSTANT_OF_(name, constant, value) constant
#define LTTCTF_VALUE_OF_(name, constant, value) value

#if (defined(__x86_64__) || defined(__aarch64__)) && !defined(LTTCTF_PORTABLE_SITES)

/*
 * Assembly, because compilers drop or refuse a section attribute in templates and inline
 * functions. The symbol spells out the whole descriptor, so the linker merges only equal ones.
 */
#define LTTCTF_SITE_(variable, name, level, group, role, count, ...) \
	struct lttctf_site *variable; \
	__asm__ __inline__( \
		LTTCTF_SITE_TEXT_( \
			"\"lttctf." name LTTCTF_EACH_(, count, LTTCTF_SYMBOL_PART_, ~, __VA_ARGS__) \
			".%c[head].%c[w0].%c[w1].%c[w2].%c[w3].%c[w4].%c[w5].%c[w6].%c[w7]\"", \
			".short " #count "\n.asciz \"" name "\"\n" \
			LTTCTF_EACH_(, count, LTTCTF_FIELD_TEXT_, ~, __VA_ARGS__)) \
		: "=r"(variable) \
		: [head] "n"(LTTCTF_DESCRIPTOR_VERSION | (level) << 8 | (group) << 16 | (role) << 24), \
		  LTTCTF_TYPE_WORD_(0, count, __VA_ARGS__), LTTCTF_TYPE_WORD_(1, count, __VA_ARGS__), \
		  LTTCTF_TYPE_WORD_(2, count, __VA_ARGS__), LTTCTF_TYPE_WORD_(3, count, __VA_ARGS__), \
		  LTTCTF_TYPE_WORD_(4, count, __VA_ARGS__), LTTCTF_TYPE_WORD_(5, count, __VA_ARGS__), \
		  LTTCTF_TYPE_WORD_(6, count, __VA_ARGS__), LTTCTF_TYPE_WORD_(7, count, __VA_ARGS__));

/* gcc allows 30 operands, so type codes go four to a word. */
#define LTTCTF_TYPE_WORD_(word, count, ...) \
	[w##word] "n"(0 LTTCTF_EACH_(, count, LTTCTF_TYPE_BITS_, word, __VA_ARGS__))
#define LTTCTF_TYPE_BITS_(e, wanted, word, byte, field) \
	| ((word) == (wanted)) * ((int)(LTTCTF_CONSTANT_OF_ field) << 8 * (byte))
#define LTTCTF_SYMBOL_PART_(e, x, word, byte, field) "." LTTCTF_NAME_OF_ field
#define LTTCTF_FIELD_TEXT_(e, x, word, byte, field) \
	".byte (%c[w" #word "] >> (8 * " #byte ")) & 255\n.asciz \"" LTTCTF_NAME_OF_ field "\"\n"

#define LTTCTF_SITE_TEXT_(symbol, descriptor_tail) \
	".ifndef " symbol "\n" \
	".pushsection lttctf_events,\"aG\",%%progbits," symbol ",comdat\n" \
	".balign 8\n" \
	"7701: .short 7702f - 7701b\n" \
	".long %c[head]\n" \
	descriptor_tail \
	"7702: .popsection\n" \
	".pushsection .data.lttctf_sites,\"awG\",%%progbits," symbol ",comdat\n" \
	".balign 64\n" \
	".weak " symbol "\n" \
	".hidden " symbol "\n" \
	symbol ": .quad 0, 16, -1\n" \
	".quad 7701b - . + 24\n" \
	".zero 32\n" \
	".popsection\n" \
	".endif\n" \
	LTTCTF_LOAD_ADDRESS_(symbol)

#ifdef __x86_64__
#define LTTCTF_LOAD_ADDRESS_(symbol) "{leaq " symbol "(%%rip), %0|lea %0, [rip + " symbol "]}"
#else
#define LTTCTF_LOAD_ADDRESS_(symbol) "adrp %0, " symbol "\nadd %0, %0, :lo12:" symbol
#endif

#else

#define LTTCTF_SITE_(variable, name, level, group, role, count, ...) \
	static struct { \
		struct lttctf_site site; \
		struct lttctf_descriptor descriptor; \
		char event_name[sizeof(name)]; \
		LTTCTF_EACH_(, count, LTTCTF_FIELD_MEMBERS_, ~, __VA_ARGS__) \
	} variable##storage = { \
		{ 0, 16, ~(uint64_t)0, sizeof(struct lttctf_site), { 0, 0, 0, 0 } }, \
		{ sizeof(struct lttctf_descriptor) + sizeof(name) \
			LTTCTF_EACH_(, count, LTTCTF_FIELD_BYTES_, ~, __VA_ARGS__), \
		  LTTCTF_DESCRIPTOR_VERSION, level, group, role, count }, \
		name \
		LTTCTF_EACH_(, count, LTTCTF_FIELD_CONTENT_, ~, __VA_ARGS__) \
	}; \
	struct lttctf_site *variable = &variable##storage.site;

#define LTTCTF_FIELD_MEMBERS_(e, x, word, byte, field) \
	uint8_t type##word##byte; char name##word##byte[sizeof(LTTCTF_NAME_OF_ field)];
#define LTTCTF_FIELD_BYTES_(e, x, word, byte, field) + 1 + sizeof(LTTCTF_NAME_OF_ field)
#define LTTCTF_FIELD_CONTENT_(e, x, word, byte, field) \
	, LTTCTF_CONSTANT_OF_ field, LTTCTF_NAME_OF_ field

#endif

/* clang-format on */

#endif
