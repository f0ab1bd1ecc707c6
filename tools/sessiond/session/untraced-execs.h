/* Finds the programs that traced processes started, and that never turned up with the shim. */
#ifndef LTTCTF_SESSIOND_SESSION_UNTRACED_EXECS_H
#define LTTCTF_SESSIOND_SESSION_UNTRACED_EXECS_H

#include "tools/sessiond/store/totals.h"

/* Also stands for an image that turned up; that has no path. */
struct exec {
	int32_t pid;
	int state; /* enum lttctf_exec_state */
	uint64_t since_ns;
	char *path;
	bool is_old; /* it was here at the last thinning */
};

struct escapes {
	struct exec *items;
	size_t count;
	size_t capacity;
	/* A parent knows the first process of a PID namespace by another pid than it does itself.
	 */
	size_t namespace_founders;
};

/* Takes over the path. */
void escapes_note_exec(struct escapes *escapes, struct exec exec);
void escapes_note_image(struct escapes *escapes, const struct lttctf_buffer_header *image);

/*
 * Forgets the programs that did turn up. Every journal must have been read since the last call,
 * so that an image which was known then cannot be missing its exec.
 */
void escapes_thin(struct escapes *escapes);

void escapes_report(struct escapes *escapes, struct tally *tally);
void escapes_free(struct escapes *escapes);

#endif
