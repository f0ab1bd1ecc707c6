#include "liblttctf/shared/syscalls/exec-gate.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>

#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"

/* The probe may first have to load its eBPF program, on a busy machine. */
#define LONGEST_WAIT_SECONDS 10

#define NO_ANSWER "runs a program whose system calls may be missing, because lttctf-probe is stuck"

static bool connect_to_probe(long socket, const char *rundir)
{
	const struct timeval limit = { .tv_sec = LONGEST_WAIT_SECONDS };
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct lttctf_string_builder path =
		lttctf_string_start(address.sun_path, sizeof(address.sun_path));

	lttctf_string_add(&path, rundir);
	lttctf_string_add(&path, "/" LTTCTF_EXEC_GATE_NAME);
	lttctf_sys(SYS_setsockopt, socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	return !path.truncated && lttctf_sys(SYS_connect, socket, &address, sizeof(address)) == 0;
}

static long ask(long socket, struct lttctf_exec_request request, const char *path, char *notice)
{
	struct iovec parts[] = { { &request, sizeof(request) }, { (void *)path, strlen(path) } };
	long size;

	if (request.is_launcher)
		lttctf_allow_ptrace_by_peer(socket);
	if (lttctf_sys(SYS_sendmsg, socket, (&(struct msghdr){ .msg_iov = parts, .msg_iovlen = 2 }),
		       MSG_NOSIGNAL) < 0)
		return 0;
	lttctf_sys(SYS_fcntl, socket, F_SETFL, 0);
	do {
		size = lttctf_sys(SYS_read, socket, notice, LTTCTF_EXEC_NOTICE_SIZE - 1);
	} while (size == -EINTR);
	if (size != -EAGAIN)
		return size;
	memcpy(notice, NO_ANSWER, sizeof(NO_ANSWER));
	return sizeof(NO_ANSWER);
}

bool lttctf_pass_exec_gate(const char *rundir, struct lttctf_exec_request request, const char *path,
			   char notice[LTTCTF_EXEC_NOTICE_SIZE])
{
	long socket =
		lttctf_sys(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK);
	long size = 0;

	if (socket < 0)
		return false;
	if (connect_to_probe(socket, rundir))
		size = ask(socket, request, path, notice);
	lttctf_sys(SYS_close, socket);
	notice[size > 0 ? size : 0] = '\0';
	return size > 0;
}
