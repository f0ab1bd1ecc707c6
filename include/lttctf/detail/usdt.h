/*
 * With LTTCTF_USDT, each tracepoint is also a USDT probe: a nop, a note that describes it in
 * SystemTap's format, and a semaphore that a tracer raises. Without it, these macros add nothing.
 * `probe` is ("provider", "name").
 */
#ifndef LTTCTF_DETAIL_USDT_H
#define LTTCTF_DETAIL_USDT_H

#pragma GCC system_header

#include <lttctf/detail/site.h>

/* clang-format off */

#if !defined(LTTCTF_USDT) || defined(LTTCTF_DISABLE)

#define LTTCTF_IF_WANTED_(is_on, probe, count, ...) if (is_on)
#define LTTCTF_FIRE_AND_(probe, suffix, call) (void)call
#define LTTCTF_OR_PROBED_(probe)
#define LTTCTF_DECLARE_END_PROBE_(span)
#define LTTCTF_ARM_END_PROBE_(span, probe)

#elif !(defined(__x86_64__) || defined(__aarch64__)) || defined(LTTCTF_PORTABLE_SITES)
#error "LTTCTF_USDT needs x86-64 or AArch64, and no LTTCTF_PORTABLE_SITES; compile without it"
#else

#define LTTCTF_IF_WANTED_(is_on, probe, count, ...) \
	enum { \
		LTTCTF_CODES_(0, count, __VA_ARGS__), LTTCTF_CODES_(1, count, __VA_ARGS__), \
		LTTCTF_CODES_(2, count, __VA_ARGS__), LTTCTF_CODES_(3, count, __VA_ARGS__), \
		LTTCTF_CODES_(4, count, __VA_ARGS__), LTTCTF_CODES_(5, count, __VA_ARGS__), \
		LTTCTF_CODES_(6, count, __VA_ARGS__), LTTCTF_CODES_(7, count, __VA_ARGS__) \
	}; \
	int lttctf_is_on_ = is_on; \
	if (lttctf_is_on_ LTTCTF_OR_PROBED_(probe))
#define LTTCTF_CODES_(word, count, ...) \
	lttctf_codes##word##_ = 0 LTTCTF_EACH_(, count, LTTCTF_TYPE_BITS_, word, __VA_ARGS__)

/* The probe's arguments are the slots, which have been filled by now. */
#define LTTCTF_FIRE_AND_(probe, suffix, call) \
	__extension__({ \
		__asm__ __volatile__ __inline__( \
			LTTCTF_NOTE_TEXT_(probe, suffix, LTTCTF_ARGUMENTS_TEXT_) : \
			: [slots] LTTCTF_SLOTS_CONSTRAINT_(lttctf_slots_ + 0), \
			  [w0] "n"((int)lttctf_codes0_), [w1] "n"((int)lttctf_codes1_), \
			  [w2] "n"((int)lttctf_codes2_), [w3] "n"((int)lttctf_codes3_), \
			  [w4] "n"((int)lttctf_codes4_), [w5] "n"((int)lttctf_codes5_), \
			  [w6] "n"((int)lttctf_codes6_), [w7] "n"((int)lttctf_codes7_) \
			: "memory"); \
	}), lttctf_is_on_ ? (void)call : (void)0

#define LTTCTF_OR_PROBED_(probe) || __builtin_expect(LTTCTF_SEMAPHORE_(probe) != 0, 0)
#define LTTCTF_SEMAPHORE_(probe) \
	__extension__({ \
		unsigned int lttctf_tracers_; \
		__asm__ __volatile__ __inline__( \
			LTTCTF_SEMAPHORE_TEXT_(LTTCTF_PROBE_SYMBOL_(probe, "semaphore")) \
			LTTCTF_LOAD_SEMAPHORE_(LTTCTF_PROBE_SYMBOL_(probe, "semaphore")) \
			: "=r"(lttctf_tracers_)); \
		lttctf_tracers_; \
	})

/* A cleanup function serves all spans, so each one's end is a probe in a function of its own. */
#ifdef __cplusplus
#define LTTCTF_DECLARE_END_PROBE_(span) ::lttctf_detail::end_probe span##_end_probe;
#else
#define LTTCTF_DECLARE_END_PROBE_(span) \
	struct lttctf_end_probe span##_end_probe \
		__attribute__((__cleanup__(lttctf_fire_end_probe))) = { 0 };
#endif
#define LTTCTF_ARM_END_PROBE_(span, probe) \
	if (LTTCTF_SEMAPHORE_(probe)) \
		__asm__ __inline__(LTTCTF_END_PROBE_TEXT_(probe, LTTCTF_PROBE_SYMBOL_(probe, "end")) \
				   : "=r"(span##_end_probe.fire));

#define LTTCTF_PROBE_SYMBOL_(probe, kind) \
	"\"lttctf." LTTCTF_HEAD_ probe ":" LTTCTF_TAIL_ probe "." kind "\""

#define LTTCTF_ONCE_TEXT_(symbol, section, flags, content) \
	".ifndef " symbol "\n" \
	".pushsection " section ",\"" flags "G\",%%progbits," symbol ",comdat\n" \
	".weak " symbol "\n" \
	".hidden " symbol "\n" \
	content \
	".size " symbol ", . - " symbol "\n" \
	".popsection\n" \
	".endif\n"
#define LTTCTF_SEMAPHORE_TEXT_(symbol) \
	LTTCTF_ONCE_TEXT_(symbol, ".probes", "aw", ".balign 2\n" symbol ": .short 0\n")
#define LTTCTF_END_PROBE_TEXT_(probe, symbol) \
	LTTCTF_ONCE_TEXT_(symbol, ".text.lttctf_probes", "ax", \
			  ".type " symbol ", %%function\n.balign 4\n" symbol ":\n" LTTCTF_LANDING_PAD_ \
			  LTTCTF_NOTE_TEXT_(probe, "_end", "") "ret\n") \
	LTTCTF_LOAD_ADDRESS_(symbol)

/* The "?" puts the note in its code's group, so that the linker keeps or drops both. */
#define LTTCTF_NOTE_TEXT_(probe, suffix, arguments) \
	"7710: " LTTCTF_NOP_ \
	".pushsection .note.stapsdt,\"?\",%%note\n" \
	".balign 4\n" \
	".long 8, 7712f - 7711f, 3\n" \
	".asciz \"stapsdt\"\n" \
	"7711: .quad 7710b, _.stapsdt.base, " LTTCTF_PROBE_SYMBOL_(probe, "semaphore") "\n" \
	".asciz \"" LTTCTF_HEAD_ probe "\", \"" LTTCTF_TAIL_ probe suffix "\"\n" \
	arguments \
	".byte 0\n" \
	"7712: .balign 4\n" \
	".popsection\n" \
	".ifndef _.stapsdt.base\n" \
	".pushsection .stapsdt.base,\"aG\",%%progbits,.stapsdt.base,comdat\n" \
	".weak _.stapsdt.base\n" \
	".hidden _.stapsdt.base\n" \
	"_.stapsdt.base: .byte 0\n" \
	".popsection\n" \
	".endif\n"

/*
 * The assembler walks the type codes, of which the first field's is the highest. A string gives its
 * address, a list its address and its size, and a structure nothing. Tracers read up to 12.
 */
#define LTTCTF_ARGUMENTS_TEXT_ \
	".set .Llttctf_at, 0\n" \
	".set .Llttctf_count, 0\n" \
	".irp word, %c[w7], %c[w6], %c[w5], %c[w4], %c[w3], %c[w2], %c[w1], %c[w0]\n" \
	".irp shift, 24, 16, 8, 0\n" \
	".set .Llttctf_code, (\\word >> \\shift) & 255\n" \
	".if .Llttctf_code != 0 && .Llttctf_code != 0x15\n" \
	".set .Llttctf_size, 8\n" \
	".set .Llttctf_sign, .Llttctf_code == 0x10 || .Llttctf_code == 0x11 || .Llttctf_code == 0x16\n" \
	".if .Llttctf_code & 0x20\n" \
	".set .Llttctf_size, 1 << (.Llttctf_code & 3)\n" \
	".set .Llttctf_sign, .Llttctf_code & 4\n" \
	".elseif .Llttctf_code <= 2\n" \
	".set .Llttctf_size, 3 * .Llttctf_code - 2\n" \
	".endif\n" \
	LTTCTF_ARGUMENT_TEXT_ \
	".if .Llttctf_code == 4\n" \
	".set .Llttctf_at, .Llttctf_at + 8\n" \
	".elseif (.Llttctf_code >= 0x12 && .Llttctf_code <= 0x14) || (.Llttctf_code >> 4) == 4\n" \
	LTTCTF_ARGUMENT_TEXT_ \
	".endif\n" \
	".endif\n" \
	".endr\n" \
	".endr\n"
#define LTTCTF_ARGUMENT_TEXT_ \
	".if .Llttctf_count < 12\n" \
	".if .Llttctf_count\n.ascii \" \"\n.endif\n" \
	".if .Llttctf_sign\n.ascii \"-\"\n.endif\n" \
	".byte 48 + .Llttctf_size\n" \
	".ascii \"@" LTTCTF_BEFORE_OFFSET_ "\"\n" \
	".if .Llttctf_at >= 100\n.byte 48 + .Llttctf_at / 100\n.endif\n" \
	".if .Llttctf_at >= 10\n.byte 48 + .Llttctf_at / 10 %% 10\n.endif\n" \
	".byte 48 + .Llttctf_at %% 10\n" \
	".ascii \"" LTTCTF_AFTER_OFFSET_ "\"\n" \
	".endif\n" \
	".set .Llttctf_count, .Llttctf_count + 1\n" \
	".set .Llttctf_at, .Llttctf_at + 8\n"

#ifdef __x86_64__
/* The second nop leaves room for a jump. The register is fixed, so that -masm=intel can name it. */
#define LTTCTF_NOP_ "nop\n.byte 0x0f, 0x1f, 0x40, 0\n"
#define LTTCTF_LANDING_PAD_ ".byte 0xf3, 0x0f, 0x1e, 0xfa\n"
#define LTTCTF_SLOTS_CONSTRAINT_ "S"
#define LTTCTF_BEFORE_OFFSET_ ""
#define LTTCTF_AFTER_OFFSET_ "(%%rsi)"
#define LTTCTF_LOAD_SEMAPHORE_(symbol) \
	"{movzwl " symbol "(%%rip), %0|movzx %0, word ptr [rip + " symbol "]}"
#else
#define LTTCTF_NOP_ "nop\n"
#define LTTCTF_LANDING_PAD_ "hint 34\n"
#define LTTCTF_SLOTS_CONSTRAINT_ "r"
#define LTTCTF_BEFORE_OFFSET_ "[%[slots], "
#define LTTCTF_AFTER_OFFSET_ "]"
#define LTTCTF_LOAD_SEMAPHORE_(symbol) "adrp %x0, " symbol "\nldrh %w0, [%x0, :lo12:" symbol "]"
#endif

/* clang-format on */

struct lttctf_end_probe {
	void (*fire)(void);
};

LTTCTF_INLINE_ void lttctf_fire_end_probe(const struct lttctf_end_probe *probe)
{
	if (__builtin_expect(probe->fire != 0, 0))
		probe->fire();
}

#ifdef __cplusplus
extern "C++" {
namespace lttctf_detail
{

struct end_probe : lttctf_end_probe {
	__attribute__((__always_inline__, __no_instrument_function__)) end_probe()
	{
		fire = nullptr;
	}

	__attribute__((__always_inline__, __no_instrument_function__)) ~end_probe()
	{
		lttctf_fire_end_probe(this);
	}
};

} // namespace lttctf_detail
}
#endif

#endif
#endif
