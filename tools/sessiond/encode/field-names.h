/* Gives the fields of one structure or variant names that every CTF reader takes. */
#ifndef LTTCTF_SESSIOND_ENCODE_FIELD_NAMES_H
#define LTTCTF_SESSIOND_ENCODE_FIELD_NAMES_H

#include "liblttctf/shared/descriptor.h"
#include "tools/common/arena.h"

struct field_names {
	struct arena *arena;
	const char *used[2 * LTTCTF_MAX_RECORDED_FIELDS]; /* a length or a tag may join each */
	size_t count;
};

/* Returns an ASCII identifier that is as close to the wanted one as can be, and not yet taken. */
const char *field_names_add(struct field_names *names, const char *wanted, const char *suffix);

/* How to write a variant's option, which its tag shows as written: unescaped where that is safe. */
const char *field_name_spelling(struct arena *arena, const char *name);

#endif
