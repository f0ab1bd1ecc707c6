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

struct untraced_execs {
	struct exec *items;
	size_t count;
	size_t capacity;
	/* A parent knows the first process of a PID namespace by another pid than it does itself.
	 */
	size_t namespace_inits;
};

/* Takes over the path. */
void untraced_execs_add_exec(struct untraced_execs *execs, struct exec exec);
void untraced_execs_add_image(struct untraced_execs *execs,
			      const struct lttctf_buffer_header *image);

/*
 * Forgets the programs that did turn up. Every journal must have been read since the last call,
 * so that an image which was known then cannot be missing its exec.
 */
void untraced_execs_prune(struct untraced_execs *execs);

void untraced_execs_report(struct untraced_execs *execs, struct summary *summary);
void untraced_execs_free(struct untraced_execs *execs);

#endif
