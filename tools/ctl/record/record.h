/* What `report` shares with `record`. */
#ifndef LTTCTF_CTL_RECORD_RECORD_H
#define LTTCTF_CTL_RECORD_RECORD_H

#include "tools/ctl/record/recording.h"

/* clang-format off */
#define DURATION_OPTION \
	OPTION("duration", 0, "TIME", "stop after this long, as in 10s; the program runs on")

#define ON_FULL_OPTION \
	OPTION("on-full", 0, "POLICY", \
	       "when a buffer is full: wait (default), discard or overwrite", \
	       .choices = "wait discard overwrite")
/* clang-format on */

extern const struct command_spec record_command;

/* Does what `record` does, and returns its exit status. */
int record_run(const struct arguments *arguments, struct record_result *result);

#endif
