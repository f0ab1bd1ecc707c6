#include "tools/probe/syscalls/exec-gate.h"

#include <errno.h>
#include <limits.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "liblttctf/shared/syscalls/exec-gate.h"
#include "tools/probe/syscalls/witness.h"
#include "tools/protocol/probe.h"

#define MAX_CLIENTS 64

static int listener = -1;
static int epoll;
static int clients[MAX_CLIENTS]; /* whose request has not come yet */
static size_t client_count;

void exec_gate_set_open(int epoll_fd, bool is_open)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	if (is_open && listener >= 0)
		return;
	unlinkat(PROBE_RUNDIR_FD, LTTCTF_EXEC_GATE_NAME, 0);
	if (listener >= 0)
		close(listener);
	listener = is_open ? socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0) : -1;
	if (listener < 0)
		return;
	epoll = epoll_fd;
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/%s", PROBE_RUNDIR_FD,
		 LTTCTF_EXEC_GATE_NAME);
	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) == 0 &&
	    listen(listener, SOMAXCONN) == 0)
		epoll_ctl(epoll, EPOLL_CTL_ADD, listener,
			  &(struct epoll_event){ .events = EPOLLIN });
}

/* Returns false if its request is still to come. */
static bool serve(int client, exec_handler *handler)
{
	struct {
		struct lttctf_exec_request head;
		char path[PATH_MAX];
	} request = { 0 };
	long size = recv(client, &request, sizeof(request) - 1, 0);
	struct ucred peer = { 0 };
	char *notice;
	char *path;

	if (size < (long)sizeof(request.head))
		return size >= 0 || errno != EAGAIN;
	getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) });
	path = witness_path_of(peer.pid, request.head.dirfd, request.path);
	notice = handler(peer.pid, path, request.head.is_launcher);
	if (notice)
		send(client, notice, strlen(notice), MSG_NOSIGNAL);
	free(notice);
	free(path);
	return true;
}

void exec_gate_serve(exec_handler *handler)
{
	int client;

	while (listener >= 0 && client_count < MAX_CLIENTS &&
	       (client = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0) {
		clients[client_count++] = client;
		epoll_ctl(epoll, EPOLL_CTL_ADD, client, &(struct epoll_event){ .events = EPOLLIN });
	}
	for (size_t i = client_count; i--;) {
		if (!serve(clients[i], handler))
			continue;
		close(clients[i]);
		clients[i] = clients[--client_count];
	}
}
