#include "tools/protocol/protocol.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

void message_encode(const struct pairs *message, struct buffer *out)
{
	size_t start = out->size;
	uint32_t size = 0;

	buffer_add(out, &size, sizeof(size));
	pairs_encode(message, out);
	size = out->size - start - sizeof(size);
	memcpy(out->data + start, &size, sizeof(size));
}

bool message_send(int socket, const struct pairs *message)
{
	struct buffer bytes = { 0 };
	size_t done = 0;
	long sent = 1;

	message_encode(message, &bytes);
	for (; sent > 0 && done < bytes.size; done += sent)
		sent = TEMP_FAILURE_RETRY(
			send(socket, bytes.data + done, bytes.size - done, MSG_NOSIGNAL));
	free(bytes.data);
	return sent > 0;
}

static bool receive_all(int socket, char *data, size_t size)
{
	long got = 1;

	for (size_t done = 0; got > 0 && done < size; done += got)
		got = TEMP_FAILURE_RETRY(recv(socket, data + done, size - done, 0));
	return got > 0;
}

bool message_receive(int socket, struct pairs *message)
{
	uint32_t size;
	char *bytes;
	bool is_whole;

	if (!receive_all(socket, (char *)&size, sizeof(size)) || size > MAX_REPLY_SIZE)
		return false;
	bytes = xcalloc(size + 1, 1);
	is_whole = receive_all(socket, bytes, size) && pairs_decode(message, bytes, size);
	free(bytes);
	return is_whole;
}

bool socket_address(struct sockaddr_un *address, int rundir, const char *rundir_path)
{
	char *path = address->sun_path;
	int room = sizeof(address->sun_path);

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	/* The path through the descriptor is short, and that directory's owner has been checked. */
	if (access("/proc/self/fd", X_OK) == 0)
		return snprintf(path, room, "/proc/self/fd/%d/" SOCKET_NAME, rundir) < room;
	return snprintf(path, room, "%s/" SOCKET_NAME, rundir_path) < room;
}

bool peer_is_own_user(int socket)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       peer.uid == geteuid();
}
