/* Settles --syscalls-by for a recording. These return NULL, or a message for the caller to free. */
#ifndef LTTCTF_CTL_RECORD_SYSCALLS_WAY_H
#define LTTCTF_CTL_RECORD_SYSCALLS_WAY_H

#include "tools/ctl/target/needs.h"

/* It adds the shim to the needs if that is to rewrite the program. */
char *syscalls_way_for_program(struct pairs *settings, struct target_needs *needs,
			       const char *path);

char *syscalls_way_for_running(struct pairs *settings, const struct target_needs *needs);

#endif
