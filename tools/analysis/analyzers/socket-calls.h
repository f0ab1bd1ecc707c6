/* For io-calls.c: the calls that give a socket its protocol, its address and its peer. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_SOCKET_CALLS_H
#define LTTCTF_ANALYSIS_ANALYZERS_SOCKET_CALLS_H

#include "tools/analysis/analyzers/targets.h"

struct target *socket_new_target(struct targets *targets, const struct event *event);

/* The socket's traffic with this address. A server's clients are known by their host alone. */
struct target *socket_peer_target(struct targets *targets, const struct target *socket,
				  const char *address);

void socket_handle_new(struct targets *targets, const struct event *event);
void socket_handle_bind(struct targets *targets, const struct event *event);
void socket_handle_getsockname(struct targets *targets, const struct event *event);
void socket_handle_connect(struct targets *targets, const struct event *event);
void socket_handle_accept(struct targets *targets, const struct event *event);
void socket_handle_lookup(struct targets *targets, const struct event *event);

#endif
