/* Runs a decoding plan over bytes. It trusts the plan, and nothing in the bytes. */
#ifndef LTTCTF_CTF_READ_DECODE_H
#define LTTCTF_CTF_READ_DECODE_H

#include "tools/ctf/model/plan.h"
#include "tools/ctf/model/value.h"

/* Positions count bits from the start of the packet, of which only a window need be in memory. */
struct ctf_cursor {
	uintptr_t origin; /* where the packet would start in memory */
	uint64_t at;
	uint64_t limit; /* the window's end, which CTF_SLACK bytes follow */
	uint64_t needed; /* after CTF_DECODE_SHORT, a limit that would get further */
	uint64_t clock;
	uint64_t event_id;
	uint64_t *registers;
	/* How many more values may be decoded. It keeps the work in step with the file's size. */
	uint64_t allowance;
};

/* Holds the members of compound values. Starts as { 0 }; the caller frees `values`. */
struct ctf_pool {
	struct ctf_value *values;
	size_t used;
	size_t capacity;
};

enum ctf_decode_status {
	CTF_DECODE_OK,
	CTF_DECODE_SHORT,
	CTF_DECODE_AGAIN, /* the pool has moved, so decode again all that was in it */
	CTF_DECODE_BAD_TAG,
	CTF_DECODE_TOO_MANY,
	CTF_DECODE_TOO_WIDE,
	CTF_DECODE_BAD_TEXT,
};

static inline const char *ctf_cursor_byte(const struct ctf_cursor *cursor, uint64_t at)
{
	return (const char *)(cursor->origin + (uintptr_t)(at / 8));
}

/* The cursor moves only on success. */
enum ctf_decode_status ctf_decode(const struct ctf_plan *plan, struct ctf_cursor *cursor,
				  struct ctf_pool *pool, struct ctf_value *out);

/* What went wrong, as the rest of a sentence about the thing decoded. Not for OK or AGAIN. */
const char *ctf_decode_problem(enum ctf_decode_status status);

#endif
