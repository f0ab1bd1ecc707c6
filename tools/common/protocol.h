/*
 * What the command and the daemon say to each other, over a SOCK_SEQPACKET socket. A message is a
 * name and a value. Both come from one installation, which the first message checks.
 *
 *	command				daemon
 *	version VERSION		->	ok
 *	NAME VALUE		->	ok		one for each session option
 *	start			->	ok
 *	finish			->	notice TEXT	any number, then one for each total, then ok
 *
 * Any request may be answered by `error TEXT` in place of `ok`.
 */
#ifndef LTTCTF_COMMON_PROTOCOL_H
#define LTTCTF_COMMON_PROTOCOL_H

#include <stdbool.h>

#define MAX_MESSAGE_SIZE (96 << 10)

struct message {
	const char *name;
	const char *value;
	char storage[MAX_MESSAGE_SIZE + 1];
};

bool message_send(int socket, const char *name, const char *value);

/* Fails when the peer is gone, or sent something that is no message. */
bool message_receive(int socket, struct message *message);

bool message_is(const struct message *message, const char *name);

#endif
