#include "tools/common/protocol.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool message_send(int socket, const char *name, const char *value)
{
	struct iovec parts[] = {
		{ (char *)name, strlen(name) + 1 },
		{ (char *)value, strlen(value) },
	};
	struct msghdr header = { .msg_iov = parts, .msg_iovlen = 2 };

	return parts[0].iov_len + parts[1].iov_len <= MAX_MESSAGE_SIZE &&
	       TEMP_FAILURE_RETRY(sendmsg(socket, &header, MSG_NOSIGNAL)) > 0;
}

bool message_receive(int socket, struct message *message)
{
	long size = TEMP_FAILURE_RETRY(recv(socket, message->storage, MAX_MESSAGE_SIZE, MSG_TRUNC));

	if (size <= 0 || size > MAX_MESSAGE_SIZE || !memchr(message->storage, '\0', size))
		return false;
	message->storage[size] = '\0';
	message->name = message->storage;
	message->value = message->name + strlen(message->name) + 1;
	return true;
}

bool message_is(const struct message *message, const char *name)
{
	return strcmp(message->name, name) == 0;
}
