/* Exit statuses, and the ways for a command to end with one. */
#ifndef LTTCTF_CTL_CLI_STATUS_H
#define LTTCTF_CTL_CLI_STATUS_H

#include "tools/common/buffer.h"

enum {
	EXIT_USAGE = 2,
	EXIT_CONDITION_HOLDS = 3, /* that of --fail-if */
	/* Commands that run a program leave the lower statuses to it, as env does. */
	EXIT_OWN_FAILURE = 125,
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
	EXIT_SIGNAL_BASE = 128,
};

/* Says the message and frees it. Returns the status, or 0 if the message is NULL. */
int fail_with(int status, char *message);

/* These return the exit status for what went to standard output, and explain a failure. */
int output_status(int error); /* the errno value of a write, or 0 */
int flush_output(void);
int print_and_free(struct buffer *text);

#endif
