/* The command's part in tracing running processes by uprobes. */
#ifndef LTTCTF_CTL_TARGET_UPROBES_H
#define LTTCTF_CTL_TARGET_UPROBES_H

#include "tools/ctl/call/option.h"

/* Returns NULL if this build and this user can set them, or else a message to free. */
char *uprobes_check(bool has_functions);

/* Moves what --function asks for from the options into a request for the probe. */
void uprobes_take_functions(struct call_options *options, struct pairs *request);

#endif
