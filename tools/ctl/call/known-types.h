/* C types and their names, in as much detail as tracing a call needs. */
#ifndef LTTCTF_CTL_CALL_KNOWN_TYPES_H
#define LTTCTF_CTL_CALL_KNOWN_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_TYPEDEFS 4096

enum type_form {
	FORM_VOID,
	FORM_VALUE,
	FORM_CHAR,
	FORM_CHAR_POINTER,
	FORM_ARRAY,
	FORM_FUNCTION,
	/* The rest can only be pointed to. */
	FORM_UNKNOWN,
	FORM_AMBIGUOUS,
	FORM_AGGREGATE,
	FORM_WIDE,
};

struct c_type {
	enum type_form form;
	uint8_t code; /* an enum lttctf_type, for FORM_VALUE and FORM_CHAR */
	bool is_const; /* of the characters, for FORM_CHAR and FORM_CHAR_POINTER */
};

struct typedefs {
	struct named_type {
		char *name;
		struct c_type type;
	} * items;
	size_t count;
	size_t capacity;
};

/* Looks among the user's typedefs, then the system's. FORM_UNKNOWN if it is in neither. */
struct c_type type_named(const struct typedefs *typedefs, const char *name);

/* Fails at the limit. A name that gets two meanings, as around an #else, is FORM_AMBIGUOUS. */
bool typedefs_add(struct typedefs *typedefs, const char *name, struct c_type type);

void typedefs_free(struct typedefs *typedefs);

#endif
