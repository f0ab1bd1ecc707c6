/*
 * What the command and the daemon say to each other over a stream socket. A message is a 32-bit
 * size and a list of pairs. A request starts with `version` and `do`, and gets one reply, which may
 * hold `notice`s for the user, an `error` beside its results, a `refusal` in their place, or
 * `again` if the request is to be repeated shortly, with a `progress` that changes unless the cause
 * is stuck. Both ends come from one installation; only a request to shut down is taken from any
 * version. A request and its reply have the same `asked-ns`. One that a killed daemon may have
 * carried out, wholly or in part, comes again with `is-repeated`.
 */
#ifndef LTTCTF_PROTOCOL_PROTOCOL_H
#define LTTCTF_PROTOCOL_PROTOCOL_H

#include <sys/un.h>

#include "tools/common/pairs.h"

#define MAX_REQUEST_SIZE (1 << 20)
#define MAX_REPLY_SIZE (256 << 20)

/* These are the daemon's files in the runtime directory. */
#define SOCKET_NAME "socket"
#define LOCK_NAME "lock"
#define SAVED_STATE_NAME "ledger"
#define FINAL_REPLY_NAME "last-word"
#define SETTINGS_PREFIX "session-"

#define NO_SESSION_MESSAGE "there is no session; `lttctf create NAME` makes one"

void message_encode(const struct pairs *message, struct buffer *out);

/* Is asked each time that the socket's timeout has passed. */
typedef bool keeps_waiting_callback(void *context);

/*
 * These block. They fail when the peer is gone, or sent something that is no message, or when the
 * callback returns false. That may be NULL for a socket without timeouts.
 */
bool message_send(int socket, const struct pairs *message, keeps_waiting_callback *keeps_waiting,
		  void *context);
bool message_receive(int socket, struct pairs *message, keeps_waiting_callback *keeps_waiting,
		     void *context);

/* The address is valid while `rundir` is open. Without /proc, a long path makes it fail. */
bool socket_address(struct sockaddr_un *address, int rundir, const char *rundir_path);

bool peer_is_own_user(int socket);

#endif
