/*
 * Prints a stream of frames as it arrives. Each batch of frames between two pauses is made into a
 * small trace in the runtime directory, printed as any trace is, and removed.
 */
#ifndef LTTCTF_CTL_SESSION_LIVE_PRINT_H
#define LTTCTF_CTL_SESSION_LIVE_PRINT_H

#include "tools/ctl/client/connection.h"
#include "tools/filter/selection.h"

struct live_print_options {
	struct pattern_list patterns;
	bool wants_json;
};

/* Returns the exit status, when the stream ends. */
int live_print_run(struct connection *connection, const struct live_print_options *options);

#endif
