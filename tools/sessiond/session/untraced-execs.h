/* Finds the programs that traced processes started, but that never ran with the shim. */
#ifndef LTTCTF_SESSIOND_SESSION_UNTRACED_EXECS_H
#define LTTCTF_SESSIOND_SESSION_UNTRACED_EXECS_H

#include "tools/sessiond/store/totals.h"

/* An exec or a spawn. Without a path, it is an image that did start with the shim. */
struct exec {
	int32_t pid;
	int state; /* enum lttctf_exec_state */
	uint64_t since_ns;
	char *path;
	bool is_foreign; /* another user has chosen the path, so we do not look at the file */
	bool is_old; /* it was here at the last pruning */
};

struct untraced_execs {
	struct exec *items;
	size_t count;
	size_t capacity;
	/* The first process of a PID namespace has another pid than its parent reports. */
	size_t namespace_inits;
};

/* Takes ownership of the path. */
void untraced_execs_add_exec(struct untraced_execs *execs, struct exec exec);
void untraced_execs_add_image(struct untraced_execs *execs,
			      const struct lttctf_buffer_header *image);

/*
 * Forgets the programs that were traced. Every journal must have been read since the last call, so
 * that each image which was known then has its exec in the list.
 */
void untraced_execs_prune(struct untraced_execs *execs);

/* Returns NULL, or the path of a program that could not load the shim, for the caller to free. */
char *untraced_execs_report(struct untraced_execs *execs, struct summary *summary);
void untraced_execs_free(struct untraced_execs *execs);

#endif
