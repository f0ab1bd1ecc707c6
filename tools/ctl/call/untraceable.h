/* The functions that stop working when they are called through a wrapper. */
#ifndef LTTCTF_CTL_CALL_UNTRACEABLE_H
#define LTTCTF_CTL_CALL_UNTRACEABLE_H

#include "tools/ctl/call/source.h"

/* Words that complete "it ...", or NULL for a function that can be traced. */
const char *why_untraceable(const struct token *name);

#endif
