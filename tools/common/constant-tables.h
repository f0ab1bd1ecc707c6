/* For constants.c: the names of numbers, and which fields they are for. */
#ifndef LTTCTF_COMMON_CONSTANT_TABLES_H
#define LTTCTF_COMMON_CONSTANT_TABLES_H

#include "liblttctf/shared/syscalls/table.h"

/* It applies when the bits of the mask have its value. A table ends with one that has no name. */
struct constant {
	const char *name;
	int64_t value;
	uint64_t mask;
};

/* The sets that the table of system calls refers to. */
extern const struct constant *const constant_sets[LTTCTF_NAMES_COUNT];

/* For the fields that are not in that table. The last row is { 0 }. */
extern const struct constant_row {
	const char *calls; /* globs, with spaces between */
	const char *field; /* a glob */
	enum lttctf_constants set;
	const struct constant *constants; /* if it has no set */
} constant_rows[];

/* Where the argument before chooses the names, as a level does for an option. The same holds. */
extern const struct constant_choice {
	enum lttctf_constants argument;
	int before;
	enum lttctf_constants set;
	const struct constant *constants;
} constant_choices[];

/* The type of a file, in its mode. */
extern const struct constant constant_file_types[];

#endif
