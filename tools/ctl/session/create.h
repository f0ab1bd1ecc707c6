/* What `create` and `load` share. */
#ifndef LTTCTF_CTL_SESSION_CREATE_H
#define LTTCTF_CTL_SESSION_CREATE_H

#include "tools/ctl/cli/settings.h"

/* Makes the output directory and the session, from checked settings. Returns the exit status. */
int create_session(struct pairs *settings);

#endif
