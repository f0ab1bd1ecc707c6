/* Tells the user which of the functions left nothing in the trace, and why. */
#ifndef LTTCTF_CTL_CALL_WARNINGS_H
#define LTTCTF_CTL_CALL_WARNINGS_H

#include "tools/ctl/call/option.h"

/* The options are what call_table_publish() wrote to `rundir`. */
void call_warn_unrecorded(const struct call_options *options, const char *rundir);

#endif
