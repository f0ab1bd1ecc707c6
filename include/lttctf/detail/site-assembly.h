/*
 * Sites made in assembly, because compilers drop or refuse a section attribute in templates and
 * inline functions. The symbol stands for the whole descriptor, so the linker merges only equal
 * ones.
 */
#ifndef LTTCTF_DETAIL_SITE_ASSEMBLY_H
#define LTTCTF_DETAIL_SITE_ASSEMBLY_H

#pragma GCC system_header

/* clang-format off */

/* An extension as a whole, or clang -Wpedantic finds the text too long. */
#define LTTCTF_SITE_AT_(line, variable, name, level, group, role, count, ...) \
	struct lttctf_site *variable = __extension__({ \
		struct lttctf_site *lttctf_address_; \
		enum { \
			lttctf_key0_ = LTTCTF_DIGEST_(count, __VA_ARGS__) >> 33, \
			lttctf_key1_ = LTTCTF_DIGEST_(count, __VA_ARGS__) & 0x7fffffff \
		}; \
		__asm__ __inline__( \
			LTTCTF_SITE_TEXT_(LTTCTF_SYMBOL_(line, name, count, __VA_ARGS__), line, \
				".short " #count "\n.asciz \"" name "\"\n" \
				LTTCTF_EACH_(, count, LTTCTF_FIELD_TEXT_, ~, __VA_ARGS__)) \
			: "=r"(lttctf_address_) \
			: [head] "n"(LTTCTF_DESCRIPTOR_VERSION | (int)(level) << 8 | \
				     (int)(group) << 16 | (int)(role) << 24), \
			  LTTCTF_KEY_OPERANDS_, \
			  LTTCTF_TYPE_WORD_(0, count, __VA_ARGS__), LTTCTF_TYPE_WORD_(1, count, __VA_ARGS__), \
			  LTTCTF_TYPE_WORD_(2, count, __VA_ARGS__), LTTCTF_TYPE_WORD_(3, count, __VA_ARGS__), \
			  LTTCTF_TYPE_WORD_(4, count, __VA_ARGS__), LTTCTF_TYPE_WORD_(5, count, __VA_ARGS__), \
			  LTTCTF_TYPE_WORD_(6, count, __VA_ARGS__), LTTCTF_TYPE_WORD_(7, count, __VA_ARGS__)); \
		LTTCTF_ALL_ROWS_(LTTCTF_DEFINE_NUMBERS_, count, __VA_ARGS__) \
		lttctf_address_; \
	});

/* gcc allows 30 operands, so type codes go four to a word. */
#define LTTCTF_TYPE_WORD_(word, count, ...) \
	[w##word] "n"(0 LTTCTF_EACH_(, count, LTTCTF_TYPE_BITS_, word, __VA_ARGS__))
#define LTTCTF_TYPE_BITS_(e, wanted, word, byte, field) \
	| ((word) == (wanted)) * ((int)(LTTCTF_CONSTANT_OF_ field) << 8 * (byte))
#define LTTCTF_FIELD_TEXT_(e, x, word, byte, field) \
	".byte (%c[w" #word "] >> (8 * " #byte ")) & 255\n.asciz \"" LTTCTF_NAME_OF_ field "\"\n" \
	LTTCTF_EACH_ROW_(, LTTCTF_ROW_TEXT_, word, byte, field)

/*
 * The numbers of rows are too many to be operands. Each row has a statement of its own, which
 * defines them as assembler symbols that are named after a digest of them all. It makes no code,
 * and the address passes through it so that it stays wherever the site does.
 */
#define LTTCTF_NUMBER_(field, row, which) ".Llttctf.%c[k0].%c[k1]." #field "." #row "." #which
#define LTTCTF_KEY_OPERANDS_ [k0] "n"((int)lttctf_key0_), [k1] "n"((int)lttctf_key1_)
#define LTTCTF_ROW_TEXT_(field, row, first, second, text) \
	".quad " LTTCTF_NUMBER_(field, row, 1) ", " LTTCTF_NUMBER_(field, row, 2) "\n" \
	".asciz \"" text "\"\n"
#define LTTCTF_DEFINE_NUMBERS_(field, row, first, second, text) \
	__asm__ __inline__( \
		".ifndef " LTTCTF_NUMBER_(field, row, 1) "\n" \
		".set " LTTCTF_NUMBER_(field, row, 1) ", ((%c1) & 0xffffffff) | ((%c2) << 32)\n" \
		".set " LTTCTF_NUMBER_(field, row, 2) ", ((%c3) & 0xffffffff) | ((%c4) << 32)\n" \
		".endif" \
		: "+r"(lttctf_address_) \
		: "n"((int)first), "n"((int)(first >> 32)), "n"((int)second), "n"((int)(second >> 32)), \
		  LTTCTF_KEY_OPERANDS_);

#define LTTCTF_DIGEST_(count, ...) (0ULL LTTCTF_ALL_ROWS_(LTTCTF_DIGEST_TERM_, count, __VA_ARGS__))
#define LTTCTF_DIGEST_TERM_(field, row, first, second, text) \
	+ ((first ^ first >> 32) * 0xff51afd7ed558ccdULL + \
	   (second ^ second >> 32) * 0xc4ceb9fe1a85ec53ULL) * \
	  LTTCTF_WEIGHT_(field##row##ULL * 0x9e3779b97f4a7c15ULL)
#define LTTCTF_WEIGHT_(seed) (((seed) ^ (seed) >> 29) | 1)

#define LTTCTF_SYMBOL_(line, name, count, ...) \
	"\"lttctf." name LTTCTF_EACH_(, count, LTTCTF_SYMBOL_FIELD_, ~, __VA_ARGS__) \
	"." LTTCTF_TEXT_OF_(line) ".%c[head].%c[k0].%c[k1]" \
	".%c[w0].%c[w1].%c[w2].%c[w3].%c[w4].%c[w5].%c[w6].%c[w7]\""
#define LTTCTF_SYMBOL_FIELD_(e, x, word, byte, field) \
	"." LTTCTF_NAME_OF_ field LTTCTF_EACH_ROW_(, LTTCTF_SYMBOL_ROW_, word, byte, field)
#define LTTCTF_SYMBOL_ROW_(field, row, first, second, text) "/" text

#define LTTCTF_SITE_TEXT_(symbol, line, descriptor_tail) \
	".ifndef " symbol "\n" \
	".pushsection lttctf_events,\"aG\",%%progbits," symbol ",comdat\n" \
	".balign 8\n" \
	"7701: .short 7702f - 7701b\n" \
	".long %c[head]\n" \
	descriptor_tail \
	"7702: .long " LTTCTF_TEXT_OF_(line) "\n" \
	".popsection\n" \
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

/*
 * It has no operands, so that a file's name may hold % and braces. That makes it a barrier to the
 * compiler, so it belongs on the path where the site is on.
 */
#define LTTCTF_NOTE_SOURCE_(line, name) \
	__asm__ __inline__(".pushsection .lttctf_sources,\"MS\",%progbits,1\n" \
			   ".ascii \"@" LTTCTF_TEXT_OF_(line) " " name " \"\n" \
			   ".asciz " LTTCTF_TEXT_OF_(__FILE__) "\n" \
			   ".popsection");

/* clang-format on */

#endif
