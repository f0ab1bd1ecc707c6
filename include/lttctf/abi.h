/*
 * The binary interface between compiled tracepoints and the runtime. Programs built against it
 * keep working with every later runtime, so it may only be added to. Use <lttctf/tracepoint.h>
 * rather than this header.
 */
#ifndef LTTCTF_ABI_H
#define LTTCTF_ABI_H

#include <stdint.h>

#if __SIZEOF_POINTER__ != 8 || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "lttctf needs a 64-bit little-endian target; leave its tracepoints out of this build"
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define LTTCTF_DESCRIPTOR_VERSION 1
#define LTTCTF_MAX_FIELDS 32
#define LTTCTF_LEVEL_DEBUG 7

/*
 * A value travels in one 64-bit slot: an integer extended by its own sign, or the bits of a float
 * or double. A string takes two: its address, and the most bytes that may be read there.
 * Codes stay under 128, so that four of them make a positive assembler immediate.
 */
enum lttctf_type {
	LTTCTF_TYPE_UNSUPPORTED = 0,
	LTTCTF_TYPE_BOOL = 1,
	LTTCTF_TYPE_FLOAT = 2,
	LTTCTF_TYPE_DOUBLE = 3,
	LTTCTF_TYPE_STRING = 4,
	LTTCTF_TYPE_POINTER = 5,
	/* A list takes two slots: its address, and its size in bytes. */
	LTTCTF_TYPE_POINTER_LIST = 6,
	LTTCTF_TYPE_STRING_LIST = 7, /* one after another, each with its terminator */

	/* An integer's code is this one, plus log2 of its bytes, plus any of the next three. */
	LTTCTF_TYPE_INTEGER = 0x20,
	LTTCTF_INTEGER_SIGNED = 0x04,
	LTTCTF_INTEGER_HEX = 0x08,
	LTTCTF_INTEGER_OCTAL = 0x10,
};

#define LTTCTF_INTEGER_TYPE_(bytes, is_signed)                                      \
	((int)LTTCTF_TYPE_INTEGER + ((bytes) > 1) + ((bytes) > 2) + ((bytes) > 4) + \
	 ((is_signed) ? (int)LTTCTF_INTEGER_SIGNED : 0))

enum lttctf_role {
	LTTCTF_ROLE_POINT = 0,
	LTTCTF_ROLE_SPAN_BEGIN = 1, /* its name ends in _begin */
	LTTCTF_ROLE_SPAN_END = 2, /* its name ends in _end */
};

/*
 * What an event is. The event's name follows, then each field as a type code and a name. Names end
 * in a zero byte. Descriptors lie in the section lttctf_events, each aligned to 8 bytes.
 */
struct lttctf_descriptor {
	uint16_t size; /* of all that, without padding */
	uint8_t version;
	uint8_t level;
	uint8_t group; /* 0 for a program's own events */
	uint8_t role;
	uint16_t field_count;
};

/*
 * What a module remembers about one of its events. The rules' generation has a low half of zero.
 * A state equal to it means off; a state that differs only in the low half means on.
 */
struct lttctf_site {
	uint64_t state;
	int64_t generation_offset; /* from the site; at first it leads to `unbound` */
	uint64_t unbound; /* all ones: equal to no state */
	int64_t descriptor_offset; /* from the site */
	uint64_t runtime_data[4]; /* zero at first */
};

#if defined(LTTCTF_BUILDING_RUNTIME)
/* Each copy of the runtime calls itself, whichever copy the program is bound to. */
#define LTTCTF_API_ __attribute__((__visibility__("protected"), __nothrow__))
#elif defined(__clang__)
#define LTTCTF_API_ __attribute__((__visibility__("default"), __nothrow__))
#else
#define LTTCTF_API_ __attribute__((__visibility__("default"), __nothrow__, __noplt__))
#endif

/* `extern`, because a C inline function with external linkage may not call a static one. */
#define LTTCTF_INLINE_    \
	extern __inline__ \
		__attribute__((__gnu_inline__, __always_inline__, __no_instrument_function__))

/* Matches the site against the current rules. Returns whether it is on. */
LTTCTF_API_ int lttctf_site_refresh(struct lttctf_site *site);

/* Records an event of a site that was found on. */
LTTCTF_API_ void lttctf_emit(struct lttctf_site *site, const uint64_t *slots);

/* Zero when the site is known to be off; over UINT32_MAX when it must be refreshed. */
LTTCTF_INLINE_ uint64_t lttctf_site_peek(const struct lttctf_site *site)
{
	int64_t offset = __atomic_load_n(&site->generation_offset, __ATOMIC_RELAXED);
	const uint64_t *generation = (const uint64_t *)((uintptr_t)site + (uintptr_t)offset);

	return __atomic_load_n(generation, __ATOMIC_RELAXED) ^
	       __atomic_load_n(&site->state, __ATOMIC_RELAXED);
}

LTTCTF_INLINE_ int lttctf_site_is_on(struct lttctf_site *site)
{
	uint64_t difference = lttctf_site_peek(site);

	if (__builtin_expect(difference == 0, 1))
		return 0;
	return __builtin_expect(difference >> 32 == 0, 1) || lttctf_site_refresh(site);
}

#ifdef __cplusplus
}
#endif

#endif
