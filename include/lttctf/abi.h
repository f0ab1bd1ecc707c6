/*
 * The binary interface between compiled tracepoints and the runtime. Programs built against it
 * keep working with every later runtime, so it may only be added to. Use <lttctf/tracepoint.h>
 * rather than this header.
 */
#ifndef LTTCTF_ABI_H
#define LTTCTF_ABI_H

#include <stdint.h>

#if (__SIZEOF_POINTER__ != 8 || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__) && \
	!defined(LTTCTF_DISABLE)
#error "lttctf needs a 64-bit little-endian target; compile with -DLTTCTF_DISABLE"
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define LTTCTF_DESCRIPTOR_VERSION 1
#define LTTCTF_MAX_FIELDS 32 /* counting structures and variants, and all that they hold */
#define LTTCTF_MAX_ARRAY_LENGTH 65536

enum lttctf_level {
	LTTCTF_LEVEL_EMERG = 0,
	LTTCTF_LEVEL_ALERT = 1,
	LTTCTF_LEVEL_CRIT = 2,
	LTTCTF_LEVEL_ERR = 3,
	LTTCTF_LEVEL_WARNING = 4,
	LTTCTF_LEVEL_NOTICE = 5,
	LTTCTF_LEVEL_INFO = 6,
	LTTCTF_LEVEL_DEBUG = 7
};

/*
 * A value travels in one 64-bit slot: an integer extended by its own sign, or the bits of a float
 * or double. A string takes two: its address, and the most bytes that may be read there. A list
 * takes two: its address, or 0 for a list of zeros, and its size in bytes.
 *
 * Codes stay under 128, so that four of them make a positive assembler immediate. An event with a
 * code that the runtime does not know is counted as lost.
 */
enum lttctf_type {
	LTTCTF_TYPE_UNSUPPORTED = 0,
	LTTCTF_TYPE_BOOL = 1,
	LTTCTF_TYPE_FLOAT = 2,
	LTTCTF_TYPE_DOUBLE = 3,
	LTTCTF_TYPE_STRING = 4,
	LTTCTF_TYPE_POINTER = 5,
	LTTCTF_TYPE_POINTER_LIST = 6,
	LTTCTF_TYPE_STRING_LIST = 7, /* one after another, each with its terminator */

	/* These have an element type and a count. A list of strings holds their addresses. */
	LTTCTF_TYPE_BITS = 0x10, /* an integer; the count is its width */
	LTTCTF_TYPE_ENUM = 0x11, /* an integer; counts its labels */
	LTTCTF_TYPE_ARRAY = 0x12, /* a list; counts its elements */
	LTTCTF_TYPE_SEQUENCE = 0x13, /* a list */
	LTTCTF_TYPE_TEXT = 0x14, /* a list of bytes */
	LTTCTF_TYPE_STRUCT = 0x15, /* no slot; counts its members, which follow it */
	/* The integer that chooses an option; counts the options, which follow it. Those that are
	 * not chosen have zeros in their slots. */
	LTTCTF_TYPE_VARIANT = 0x16,

	/* A sequence that has no row. Add its element's code, or for an integer 8 and its low bits.
	 */
	LTTCTF_TYPE_SHORT_SEQUENCE = 0x40,

	/* An integer's code is this, plus log2 of its bytes, plus a sign, a base or an order. */
	LTTCTF_TYPE_INTEGER = 0x20,
	LTTCTF_INTEGER_SIGNED = 0x04,
	LTTCTF_INTEGER_HEX = 0x08,
	LTTCTF_INTEGER_OCTAL = 0x10,
	LTTCTF_INTEGER_BINARY = 0x18,
	LTTCTF_INTEGER_NETWORK = 0x40 /* the value is big-endian already */
};

#define LTTCTF_INTEGER_TYPE_(bytes, is_signed)                                      \
	((int)LTTCTF_TYPE_INTEGER + ((bytes) > 1) + ((bytes) > 2) + ((bytes) > 4) + \
	 ((is_signed) ? (int)LTTCTF_INTEGER_SIGNED : 0))

enum lttctf_role {
	LTTCTF_ROLE_POINT = 0,
	LTTCTF_ROLE_SPAN_BEGIN = 1, /* its name ends in _begin */
	LTTCTF_ROLE_SPAN_END = 2, /* its name ends in _end */
	LTTCTF_ROLE_QUERY = 3, /* only asks whether its name is wanted, and is never emitted */

	/* The first field of these three is a key, which is an integer or a pointer. */
	LTTCTF_ROLE_REQUEST_BEGIN = 4, /* these two are named as a span's, but emitted singly */
	LTTCTF_ROLE_REQUEST_END = 5,
	LTTCTF_ROLE_STAGE_BEGIN = 6, /* begins a span in which the thread works for the key */

	LTTCTF_ROLE_COUNTER = 7 /* its first field is a number, which holds until the next */
};

/*
 * Describes an event. Its name follows, then each field as a type code and a name. A type
 * from 0x10 to 0x1f goes on with a row that holds its element type and its count, and an
 * enumeration with one more for each label, from its lowest value to its highest. A row is two
 * 64-bit numbers and a text. Names and texts end in a zero byte, and nothing is aligned.
 *
 * Descriptors lie in the section lttctf_events, each aligned to 8 bytes and followed by its source
 * line in 32 bits. The section .lttctf_sources, which is not loaded, has strings "@LINE NAME FILE".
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
 * The state that a module keeps for one event. The rules' generation has a low half of zero.
 * A state equal to it means off; a state that differs only in the low half means on.
 */
struct lttctf_site {
	uint64_t state;
	int64_t generation_offset; /* from the site; at first it leads to `unbound` */
	uint64_t unbound; /* all ones, which no state equals */
	int64_t descriptor_offset; /* from the site */
	uint64_t runtime_data[4]; /* zero at first */
};

/* A span under way. Set `sessions` to 0 if lttctf_span_begin() may not be reached. */
struct lttctf_span {
	uint32_t sessions; /* a bit for each one that recorded the beginning */
	uint32_t reserved;
	struct lttctf_site *end;
	uint64_t runtime_data[6];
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

/* The same, with a time that follows those of all the events whose threads this one has heard from.
 */
LTTCTF_API_ void lttctf_emit_ordered(struct lttctf_site *site, const uint64_t *slots);

/* Like lttctf_emit(), and fills in the span. Returns its `sessions`. */
LTTCTF_API_ uint32_t lttctf_span_begin(struct lttctf_site *site, const uint64_t *slots,
				       struct lttctf_span *span, struct lttctf_site *end);

/* Records the end in the sessions that recorded the beginning, of which there must be some. */
LTTCTF_API_ void lttctf_span_end(const struct lttctf_span *span, const uint64_t *slots);

/* Like lttctf_emit(), for a site whose only field is a string. */
LTTCTF_API_ void lttctf_printf(struct lttctf_site *site, const char *format, ...)
	__attribute__((__format__(__printf__, 2, 3)));

/* The size in memory of a list's element. */
LTTCTF_INLINE_ unsigned int lttctf_element_bytes(int type)
{
	if (type & LTTCTF_TYPE_INTEGER)
		return 1U << (type & 3);
	return type == LTTCTF_TYPE_BOOL ? 1 : type == LTTCTF_TYPE_FLOAT ? 4 : 8;
}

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
