/* The control thread. It serves clients, watches the directory, and stops sessions on time. */
#ifndef LTTCTF_SESSIOND_CONTROL_SERVER_H
#define LTTCTF_SESSIOND_CONTROL_SERVER_H

#include "tools/sessiond/control/daemon.h"

/* Call it before any thread is started. Returns a signalfd for the signals that we act on. */
int server_block_signals(bool is_private);

/* Returns a socket, or -1 and sets errno. It replaces a stale one, so hold the lock first. */
int server_listen(const struct daemon *daemon);

/* `listener` or `first_client` may be -1. Returns once every session has been finished. */
void server_run(struct daemon *daemon, int listener, int first_client, int signals);

#endif
