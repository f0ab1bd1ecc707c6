/* Answers the requests of tools/common/protocol.h. */
#ifndef LTTCTF_SESSIOND_REQUESTS_H
#define LTTCTF_SESSIOND_REQUESTS_H

#include "tools/common/protocol.h"
#include "tools/sessiond/daemon.h"

/* Returns false when the client has gone. */
bool requests_serve_one(struct daemon *daemon, int client);

#endif
