/* Runs a program under a daemon of its own. */
#ifndef LTTCTF_CTL_RECORD_PROGRAM_H
#define LTTCTF_CTL_RECORD_PROGRAM_H

#include "tools/ctl/record/recording.h"

/* The options must have been read. Returns the exit status. */
int record_program(struct recording *recording);

#endif
