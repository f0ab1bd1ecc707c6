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

static bool transfer_all(int socket, char *data, size_t size, bool sends,
			 keeps_waiting_callback *keeps_waiting, void *context)
{
	for (size_t done = 0; done < size;) {
		long moved = TEMP_FAILURE_RETRY(
			sends ? send(socket, data + done, size - done, MSG_NOSIGNAL) :
				recv(socket, data + done, size - done, 0));

		if (moved > 0)
			done += moved;
		else if (!moved || errno != EAGAIN || !keeps_waiting || !keeps_waiting(context))
			return false;
	}
	return true;
}

bool message_send(int socket, const struct pairs *message, keeps_waiting_callback *keeps_waiting,
		  void *context)
{
	struct buffer bytes = { 0 };
	bool is_sent;

	message_encode(message, &bytes);
	is_sent = transfer_all(socket, bytes.data, bytes.size, true, keeps_waiting, context);
	free(bytes.data);
	return is_sent;
}

bool message_receive(int socket, struct pairs *message, keeps_waiting_callback *keeps_waiting,
		     void *context)
{
	uint32_t size;
	char *bytes;
	bool is_whole;

	if (!transfer_all(socket, (char *)&size, sizeof(size), false, keeps_waiting, context) ||
	    size > MAX_REPLY_SIZE)
		return false;
	bytes = xcalloc(size + 1, 1);
	is_whole = transfer_all(socket, bytes, size, false, keeps_waiting, context) &&
		   pairs_decode(message, bytes, size);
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
