/* Answers the requests of tools/protocol/protocol.h. */
#ifndef LTTCTF_SESSIOND_CONTROL_REQUESTS_H
#define LTTCTF_SESSIOND_CONTROL_REQUESTS_H

#include "tools/sessiond/control/daemon.h"

struct exchange {
	struct daemon *daemon;
	int client; /* its socket */
	struct pairs request;
	struct pairs reply;
	uint64_t
		watch_id; /* set if the socket now carries this session, which has sent the reply */
};

/* A job for the collector, with an exchange as its context. */
void request_answer(void *context);

#endif
