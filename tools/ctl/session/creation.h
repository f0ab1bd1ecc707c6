/* What `create` and `load` share. */
#ifndef LTTCTF_CTL_SESSION_CREATION_H
#define LTTCTF_CTL_SESSION_CREATION_H

#include "tools/ctl/cli/settings.h"

/* Makes the output directory and the session, from sound settings. Returns the exit status. */
int create_session(struct pairs *settings);

#endif
