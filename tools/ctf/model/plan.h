/*
 * A decoding plan: the fields of one dynamic scope as a flat list of steps, made once for each
 * type. Paths are resolved when it is made. A variant or a sequence reads its tag or length from a
 * register, which the decoder fills when it meets that field.
 */
#ifndef LTTCTF_CTF_MODEL_PLAN_H
#define LTTCTF_CTF_MODEL_PLAN_H

#include "tools/ctf/model/types.h"

/* In the order of decoding (section 6). */
enum ctf_scope {
	CTF_PACKET_HEADER,
	CTF_PACKET_CONTEXT,
	CTF_EVENT_HEADER,
	CTF_STREAM_CONTEXT,
	CTF_EVENT_CONTEXT,
	CTF_EVENT_FIELDS,
	CTF_SCOPE_COUNT,
	CTF_ENV_SCOPE,
	CTF_NO_SCOPE,
};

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
};

enum ctf_role { CTF_ROLE_REGISTER = 1, CTF_ROLE_EVENT_ID = 2, CTF_ROLE_TIME = 4 };

struct ctf_choice {
	struct ctf_mapping values;
	uint32_t option;
	uint32_t step;
};

struct ctf_step {
	uint8_t code;
	uint8_t roles;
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

/* The scope that an absolute path starts with. Sets `rest`, if given, to what follows. */
enum ctf_scope ctf_scope_of_path(const char *path, const char **rest);

#endif
