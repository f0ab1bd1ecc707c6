/* Finds a socket's addresses by its inode, in the network namespace of the thread that uses it. */
#ifndef LTTCTF_PROBE_STATE_SOCKETS_H
#define LTTCTF_PROBE_STATE_SOCKETS_H

#include <linux/inet_diag.h>

#include "tools/probe/state-wait.h"

enum socket_role {
	SOCKET_UNKNOWN, /* of another family, or not connected */
	SOCKET_LISTENER, /* or for datagrams, bound and not connected */
	SOCKET_ACCEPTED,
	SOCKET_CLIENT,
	SOCKET_PAIRED,
};

struct socket_facts {
	enum socket_role role;
	uint8_t family;
	uint8_t protocol;
	struct inet_diag_sockid id;
	char *name; /* of a Unix socket: a client's peer's, and otherwise its own */
};

/* `path` is the descriptor's link. The result lasts until the next call, and may be NULL. */
const struct socket_facts *socket_find(struct wait *wait, int fd, const char *path);

/* Sets the wait's addresses, in the forms that the shim's events have. */
void socket_describe(struct wait *wait, const struct socket_facts *socket);

#define NOT_AWAITING (-1)
#define MAY_BE_AWAITING 0

/* For a client that has sent since it last received: 1 more than the milliseconds since. */
int64_t socket_awaiting(struct wait *wait, const struct socket_facts *socket);

/* Formats a struct sockaddr in the thread's memory, in ADDRESS_SIZE bytes. */
void socket_read_address(char *text, int32_t tid, uint64_t address, size_t size);

#endif
