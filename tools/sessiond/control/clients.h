/* The commands that are connected. None is ever waited for, so one that is stopped holds up nobody.
 */
#ifndef LTTCTF_SESSIOND_CONTROL_CLIENTS_H
#define LTTCTF_SESSIOND_CONTROL_CLIENTS_H

#include <poll.h>

#include "tools/sessiond/control/daemon.h"

#define MAX_CLIENTS 128

struct client {
	struct send_queue queue;
	struct buffer input;
	uint64_t watch_id;
};

struct clients {
	struct client items[MAX_CLIENTS];
	size_t count;
};

/* Takes over the socket. Another user's is closed at once. */
void clients_add(struct clients *clients, int socket);

void clients_fill_poll(const struct clients *clients, struct pollfd *sources);

/* `sources` is as poll() left it, and no client may have been added since it was filled. */
void clients_serve(struct clients *clients, struct daemon *daemon, const struct pollfd *sources);

void clients_close(struct clients *clients);

#endif
