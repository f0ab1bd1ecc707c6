/* Gives the fields of one structure or variant names that every CTF reader accepts. */
#ifndef LTTCTF_CTF_TSDL_FIELD_NAMES_H
#define LTTCTF_CTF_TSDL_FIELD_NAMES_H

#include "tools/common/arena.h"

struct field_names {
	struct arena *arena;
	const char **used;
	size_t count;
};

/* Returns an unused ASCII identifier that is as close as possible to the wanted one. */
const char *field_names_add(struct field_names *names, const char *wanted, const char *suffix);

/* Readers show a variant's option as it is spelt, so this escapes the name only if it must. */
const char *field_name_spelling(struct arena *arena, const char *name);

#endif
