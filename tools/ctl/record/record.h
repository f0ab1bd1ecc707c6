/* What `run` and `report` share with `record`. */
#ifndef LTTCTF_CTL_RECORD_RECORD_H
#define LTTCTF_CTL_RECORD_RECORD_H

#include "tools/ctl/cli/arguments.h"

/* clang-format off */
#define NO_FOLLOW_OPTION \
	OPTION("no-follow", 0, NULL, "do not put the shim back into an environment that lost it")

#define ON_FULL_OPTION \
	OPTION("on-full", 0, "POLICY", \
	       "when a buffer is full: wait (default), discard or overwrite", \
	       .choices = "wait discard overwrite")
/* clang-format on */

extern const struct command_spec record_command;

/* Does what `record` does, and tells whether it has left the trace unfinished, as it has said. */
int record_program(const struct arguments *arguments, bool *is_unfinished);

#endif
