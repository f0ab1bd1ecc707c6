/* For io-calls.c: the calls that give a socket its protocol, its address and its peer. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_SOCKET_CALLS_H
#define LTTCTF_ANALYSIS_ANALYZERS_SOCKET_CALLS_H

#include "tools/analysis/analyzers/targets.h"

/* These two read the event's domain, type and protocol. */
const char *socket_protocol(const struct event *event);
enum description_kind socket_kind(const struct event *event);

/* The socket's traffic with this address. A server's clients are known by their host alone. */
struct target *socket_peer_target(struct targets *targets, const struct description *socket,
				  const char *address);

/* Follows a call that connects the socket to the event's address, and returns that peer. */
struct target *socket_connect(struct targets *targets, struct description *socket,
			      const struct event *event);

/* Any call on a socket may bring the news that its connection was never made, or is lost. */
void socket_check_connection(struct targets *targets, struct description *socket,
			     const struct event *event);

/* The trace has shown whether its connection was made. */
void socket_confirm(struct targets *targets, struct description *socket);

/* The peer that a connect() names. */
struct target *socket_wanted_peer(struct targets *targets, const struct description *socket,
				  const struct event *event);

void socket_handle_new(struct targets *targets, const struct event *event);
void socket_handle_bind(struct targets *targets, const struct event *event);
void socket_handle_getsockname(struct targets *targets, const struct event *event);
void socket_handle_getsockopt(struct targets *targets, const struct event *event);
void socket_handle_getpeername(struct targets *targets, const struct event *event);
void socket_handle_shutdown(struct targets *targets, const struct event *event);
void socket_handle_accept(struct targets *targets, const struct event *event);
void socket_handle_lookup(struct targets *targets, const struct event *event);

#endif
