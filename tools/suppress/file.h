/* Reads the suppression files of LeakSanitizer and of valgrind. One file may have both kinds. */
#ifndef LTTCTF_SUPPRESS_FILE_H
#define LTTCTF_SUPPRESS_FILE_H

#include <stdint.h>

#include "tools/common/arena.h"

#define MAX_SUPPRESSION_FILE_SIZE (16 << 20)

/* What valgrind's match-leak-kinds can name. */
enum suppressed_kind {
	SUPPRESS_DEFINITE = 1 << 0,
	SUPPRESS_INDIRECT = 1 << 1,
	SUPPRESS_POSSIBLE = 1 << 2,
	SUPPRESS_REACHABLE = 1 << 3,
	SUPPRESS_ALL = (1 << 4) - 1,
};

/* One line of a valgrind entry. */
struct frame_pattern {
	enum { MATCH_FUNCTION, MATCH_OBJECT, MATCH_SOURCE, MATCH_ANY_FRAMES } type;
	const char *glob; /* for lttctf_glob_match() */
	uint64_t line; /* of the source, or 0 for any */
};

struct suppression {
	const char *name; /* valgrind's name for the entry, or LeakSanitizer's whole line */
	const char *place; /* FILE:LINE */
	unsigned int kinds;
	const char *pattern; /* LeakSanitizer's; otherwise NULL, and it has frames */
	struct frame_pattern *frames;
	size_t frame_count;
};

/* Starts as { 0 }. Free its arena. */
struct suppressions {
	struct suppression *items;
	size_t count;
	struct arena arena;
};

/* These add the entries for leaks. They return NULL, or a message for the caller to free. */
char *suppressions_read(struct suppressions *all, const char *path);
char *suppressions_parse(struct suppressions *all, const char *path, const char *text, size_t size);

#endif
