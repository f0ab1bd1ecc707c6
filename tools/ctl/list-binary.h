/* lttctf list BINARY, and --pid. */
#ifndef LTTCTF_CTL_LIST_BINARY_H
#define LTTCTF_CTL_LIST_BINARY_H

#include <stdbool.h>
#include <stdint.h>

#include "tools/ctl/tracepoints.h"

/* These return the exit status. */
int list_binary(const char *path, bool wants_json);
int list_process(int32_t pid, bool wants_json);

/* Adds those of a process's program and libraries, and says nothing. */
void gather_tracepoints_of_process(struct tracepoints *tracepoints, int32_t pid);

#endif
