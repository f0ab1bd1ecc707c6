/* The request `detach`: tells the shims that were loaded late into some processes to stop. */
#ifndef LTTCTF_SESSIOND_CONTROL_DETACH_H
#define LTTCTF_SESSIOND_CONTROL_DETACH_H

#include "tools/sessiond/control/daemon.h"

/* The request has each `pid`, and the reply a `detached` for each that was attached. */
void detach_processes(struct daemon *daemon, const struct pairs *request, struct pairs *reply);

#endif
