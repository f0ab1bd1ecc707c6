/* The control thread: serves commands, watches the directory, and keeps the sessions' appointments.
 */
#ifndef LTTCTF_SESSIOND_CONTROL_SERVER_H
#define LTTCTF_SESSIOND_CONTROL_SERVER_H

#include "tools/sessiond/control/daemon.h"

/* Call it before any thread is started. Returns a descriptor that gives the signals we act on. */
int server_block_signals(bool is_private);

/* Replaces a stale socket, which only the holder of the lock may do. Returns -1 and sets errno. */
int server_listen(const struct daemon *daemon);

/* `listener` or `first_client` may be -1. Returns once every session has been finished. */
void server_run(struct daemon *daemon, int listener, int first_client, int signals);

#endif
