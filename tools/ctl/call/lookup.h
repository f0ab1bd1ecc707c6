/* Gives prototypes to the bare names of --call and --function, from debug data. */
#ifndef LTTCTF_CTL_CALL_LOOKUP_H
#define LTTCTF_CTL_CALL_LOOKUP_H

#include "tools/ctl/call/option.h"
#include "tools/ctl/call/subject.h"

/* Whether there are any, so that the subject is needed. */
bool lookup_has_names(const struct call_options *options);

/*
 * It says which values of --function are left out. --call passes the values on, so it needs them
 * all. Returns NULL, or a message for the caller to free.
 */
char *lookup_names(struct call_options *options, struct subject *subject);

#endif
