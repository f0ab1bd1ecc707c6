/* Answers the requests of tools/protocol/protocol.h. */
#ifndef LTTCTF_SESSIOND_CONTROL_REQUESTS_H
#define LTTCTF_SESSIOND_CONTROL_REQUESTS_H

#include "tools/sessiond/control/daemon.h"

struct exchange {
	struct daemon *daemon;
	int client; /* its socket */
	bool is_visitor; /* it has connected to the private daemon of another command */
	uint64_t owned_id; /* the recording that ends when this client leaves, or 0 */
	struct pairs request;
	struct pairs reply;
	uint64_t watch_id; /* set if the socket now streams this session, which sent the reply */
};

/* This is a job for the collector, and its context is a struct exchange. */
void request_answer(void *context);

#endif
