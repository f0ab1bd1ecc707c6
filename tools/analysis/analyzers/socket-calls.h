/* For io-calls.c: the calls that give a socket its protocol, its address and its peer. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_SOCKETS_H
#define LTTCTF_ANALYSIS_ANALYZERS_SOCKETS_H

#include "tools/analysis/analyzers/targets.h"

struct target *sockets_new_target(struct targets *targets, const struct event *event);

/* The socket's traffic with this address. A server's clients are known by their host alone. */
struct target *sockets_peer_target(struct targets *targets, const struct target *socket,
				   const char *address);

void sockets_take_new(struct targets *targets, const struct event *event);
void sockets_take_bind(struct targets *targets, const struct event *event);
void sockets_take_own_name(struct targets *targets, const struct event *event);
void sockets_take_connect(struct targets *targets, const struct event *event);
void sockets_take_accept(struct targets *targets, const struct event *event);
void sockets_take_lookup(struct targets *targets, const struct event *event);

#endif
