/* Traces the running processes that -p names. */
#ifndef LTTCTF_CTL_RECORD_RUNNING_H
#define LTTCTF_CTL_RECORD_RUNNING_H

#include "tools/ctl/record/recording.h"

/* The options must have been read. Returns the exit status. */
int record_running(struct recording *recording);

#endif
