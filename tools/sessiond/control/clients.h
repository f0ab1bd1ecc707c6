/* The connected clients. Nothing blocks on one, so a stopped client delays no other. */
#ifndef LTTCTF_SESSIOND_CONTROL_CLIENTS_H
#define LTTCTF_SESSIOND_CONTROL_CLIENTS_H

#include <poll.h>

#include "tools/sessiond/control/daemon.h"

#define MAX_CLIENTS 128

struct client {
	struct send_queue queue;
	struct buffer input;
	uint64_t watch_id;
	uint64_t owned_id; /* see struct exchange */
	bool is_visitor;
};

struct clients {
	struct client items[MAX_CLIENTS];
	size_t count;
};

/* Takes ownership of the socket, and closes it at once if the peer is another user. */
void clients_add(struct clients *clients, int socket, bool is_visitor);

void clients_fill_poll(const struct clients *clients, struct pollfd *sources);

/* `sources` holds the results of poll(). No client may have been added since it was filled. */
void clients_serve(struct clients *clients, struct daemon *daemon, const struct pollfd *sources);

void clients_close(struct clients *clients);

#endif
