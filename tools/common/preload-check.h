/* Why the loader will not put the shim into a program, or the shim will miss most of its calls. */
#ifndef LTTCTF_COMMON_PRELOAD_CHECK_H
#define LTTCTF_COMMON_PRELOAD_CHECK_H

#include <stdbool.h>

enum program_kind {
	PROGRAM_ABSENT, /* there is no such file */
	PROGRAM_DYNAMIC, /* or its file does not show otherwise */
	PROGRAM_STATIC,
	PROGRAM_GO, /* and dynamically linked */
	PROGRAM_FOREIGN,
	PROGRAM_PRIVILEGED,
};

/* For a script, that of its interpreter. */
enum program_kind program_kind_of(const char *path);

/* Such as "is statically linked". It is only for the last four kinds. */
const char *program_kind_words(enum program_kind kind);

/* Returns the reason, worded to follow the program's name, or NULL if its file shows none. */
const char *preload_check(const char *path);

bool preload_check_is_go(const char *path);

#endif
