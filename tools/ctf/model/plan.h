/*
 * A decoding plan: the fields of one dynamic scope as a flat list of steps, made once for each
 * type. Paths are resolved when it is made. A variant or a sequence reads its tag or length from a
 * register, which the decoder fills when it meets that field.
 */
#ifndef LTTCTF_CTF_MODEL_PLAN_H
#define LTTCTF_CTF_MODEL_PLAN_H

#include "tools/ctf/model/types.h"

enum ctf_step_code {
	CTF_STEP_WORD, /* a little-endian number of up to 64 bits that starts on a byte */
	CTF_STEP_BITS, /* any other number of up to 64 bits */
	CTF_STEP_WIDE,
	CTF_STEP_STRING,
	CTF_STEP_PACKED_ARRAY,
	CTF_STEP_ARRAY, /* then the element's steps, then CTF_STEP_REPEAT */
	CTF_STEP_REPEAT,
	CTF_STEP_STRUCT, /* then the fields' steps, then CTF_STEP_LEAVE */
	CTF_STEP_VARIANT, /* then each option's steps, each followed by CTF_STEP_LEAVE */
	CTF_STEP_LEAVE,
	/* These are rare, and only CTF 2 has them. */
	CTF_STEP_OPTIONAL, /* then the steps of its value, which takes its place */
	CTF_STEP_LEB128,
	CTF_STEP_WIDE_TEXT,
	CTF_STEP_WIDE_CHANGED, /* a boolean or a reversed number of more than 64 bits */
};

struct ctf_step {
	uint8_t code;
	uint8_t roles; /* those that the decoder acts on */
	bool is_signed;
	uint32_t align_mask;
	uint32_t size; /* of a number or a packed element; a variant's count of choices */
	uint32_t reg; /* the register that a number fills, or an array or variant reads; or 0 */
	uint32_t next; /* the step after this value; for REPEAT the element's first */
	const struct ctf_type *type;
	union {
		uint64_t length; /* of an array without a register */
		const struct ctf_choice *choices;
	};
};

struct ctf_plan {
	struct ctf_step *steps;
	uint32_t count; /* 0 for a scope that is not declared */
	bool is_flat; /* a structure with fields, none of which has members */
};

/* What an absolute path into the scope starts with. */
const char *ctf_scope_prefix(enum ctf_scope scope);

/* The scope that an absolute path starts with. Sets `rest`, if given, to what follows. */
enum ctf_scope ctf_scope_of_path(const char *path, const char **rest);

#endif
