/* Cuts C text into tokens. Comments and preprocessor lines are dropped. */
#ifndef LTTCTF_CTL_CALL_TOKENS_H
#define LTTCTF_CTL_CALL_TOKENS_H

#include "tools/ctl/call/source.h"

/* On success every ( and [ has its closer. */
bool tokens_read(struct source *source, const char *text);

#endif
