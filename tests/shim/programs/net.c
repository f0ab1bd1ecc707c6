/* Every call of @net. Names are numeric or on loopback, so nothing is asked of a server. */
#include <arpa/inet.h>
#include <netdb.h>
#include <sys/un.h>

#include "expect.h"

/* clang-format off */

static volatile size_t room = 8;
static char buffer[1024];

static struct sockaddr_in bound(int fd)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) }, { 0 } };
	socklen_t length = sizeof(address);

	SEE(bind(fd, (void *)&address, length), "bind sockfd=%d addr='127.0.0.1:0'" OK, fd);
	SEE(getsockname(fd, (void *)&address, &length), "getsockname sockfd=%d" OK " addr='127.0.0.1:%d'", fd, ntohs(address.sin_port));
	return address;
}

static void streams(void)
{
	struct sockaddr_in server, client, peer;
	socklen_t length = sizeof(peer);
	int value = 1;

	SEE(socket(AF_INET, SOCK_STREAM, 6), "socket domain=2 type=0x1 protocol=6 ret=3 errno=0");
	SEE(setsockopt(3, 1, 2, &value, 4), "setsockopt sockfd=3 level=1 optname=2 optlen=4" OK " timeout_ns=-1");
	server = bound(3);
	SEE(listen(3, 5), "listen sockfd=3 backlog=5" OK);
	for (int fd = 4; fd <= 6; fd += 2) {
		SEE(socket(AF_INET, SOCK_STREAM, 0), "socket * ret=%d errno=0", fd);
		client = bound(fd);
		SEE(connect(fd, (void *)&server, length), "connect(sockfd=%d addr='127.0.0.1:%d')" OK, fd, ntohs(server.sin_port));
		if (fd == 4)
			SEE(accept(3, NULL, NULL), "accept(sockfd=3) ret=5 errno=0 addr='127.0.0.1:%d'", ntohs(client.sin_port));
		else
			SEE(accept4(3, (void *)&peer, &length, 0x800), "accept4(sockfd=3 flags=0x800) ret=7 errno=0 addr='127.0.0.1:%d'", ntohs(client.sin_port));
	}
	SEE(getpeername(4, (void *)&peer, &length), "getpeername sockfd=4" OK " addr='127.0.0.1:%d'", ntohs(server.sin_port));
	SEE(getsockopt(3, 1, 3, &value, &length), "getsockopt sockfd=3 level=1 optname=3" OK " so_error=0");
	SEE(send(4, "hello", 5, MSG_NOSIGNAL), "send(sockfd=4 len=5 flags=0x4000) ret=5 errno=0");
	SEE(recv(5, buffer, room, MSG_PEEK), "recv(sockfd=5 len=8 flags=0x2) ret=5 errno=0");
	SEE(recv(7, buffer, room, 0), "recv(sockfd=7 len=8 flags=0x0) ret=-1 errno=11");
	SEE(shutdown(4, SHUT_WR), "shutdown sockfd=4 how=1" OK);
}

static void datagrams(void)
{
	struct sockaddr_in self, peer;
	socklen_t length = sizeof(peer);
	struct iovec part = { buffer, 3 };
	struct msghdr message = { .msg_name = &self, .msg_namelen = length, .msg_iov = &part, .msg_iovlen = 1 };
	struct mmsghdr two[] = { { message, 0 }, { message, 0 } };
	int port;

	SEE(socket(AF_INET, SOCK_DGRAM, 0), "socket domain=2 type=0x2 protocol=0 ret=8 errno=0");
	self = bound(8);
	port = ntohs(self.sin_port);
	SEE(sendto(8, "ab", 2, 0, (void *)&self, length), "sendto(sockfd=8 len=2 flags=0x0 dest_addr='127.0.0.1:%d') ret=2 errno=0", port);
	SEE(recvfrom(8, buffer, room, MSG_PEEK, NULL, NULL), "recvfrom(sockfd=8 len=8 flags=0x2) ret=2 errno=0 src_addr='(null)'");
	SEE(recvfrom(8, buffer, room, 0, (void *)&peer, &length), "recvfrom(sockfd=8 len=8 flags=0x0) ret=2 errno=0 src_addr='127.0.0.1:%d'", port);
	SEE(sendmsg(8, &message, 0), "sendmsg(sockfd=8 msg_name='127.0.0.1:%d' flags=0x0) ret=3 errno=0", port);
	SEE(recvmsg(8, &message, 0), "recvmsg(sockfd=8 flags=0x0) ret=3 errno=0 msg_name='127.0.0.1:%d'", port);
	SEE(sendmmsg(8, two, 2, 0), "sendmmsg(sockfd=8 vlen=2 flags=0x0) {sendmmsg_message sockfd=8 msg_name='127.0.0.1:%d' msg_len=3} {sendmmsg_message *} ret=2 errno=0 bytes=6", port);
	SEE(recvmmsg(8, two, 2, 0, NULL), "recvmmsg(sockfd=8 vlen=2 flags=0x0 timeout_ns=-1) {recvmmsg_message sockfd=8 msg_name='127.0.0.1:%d' msg_len=3} {recvmmsg_message *} ret=2 errno=0 bytes=6", port);
}

static void local(void)
{
	struct sockaddr_un address = { AF_UNIX, "socket" };
	int pair[2];

	SEE(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair), "socketpair domain=1 type=0x2 protocol=0" OK " sv0=9 sv1=10");
	SEE(connect(9, (void *)&address, sizeof(address)), "connect(sockfd=9 addr='socket') ret=-1 errno=2");
}

static void bad_pointers(void)
{
	socklen_t length = 16;

	SEE(connect(8, BAD, 16), "connect(sockfd=8 addr='(bad address)') ret=-1 errno=14");
	SEE(getsockname(8, BAD, &length), "getsockname sockfd=8 ret=-1 errno=14 addr='(null)'");
	SEE(getsockname(8, (void *)buffer, BAD), "getsockname sockfd=8 ret=-1 errno=14 addr='(null)'");
	SEE(sendmsg(8, BAD, 0), "sendmsg(sockfd=8 msg_name='(null)' flags=0x0) ret=-1 errno=14");
	SEE(recvmsg(8, BAD, 0), "recvmsg(sockfd=8 flags=0x0) ret=-1 errno=14 msg_name='(null)'");
	SEE(sendmmsg(8, BAD, 1, 0), "sendmmsg(sockfd=8 vlen=1 flags=0x0) ret=-1 errno=14 bytes=0");
}

static void names(void)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST }, *answer;
	struct hostent entry, *found;
	int error;

	SEE(getaddrinfo("::1", "80", &hints, &answer), "getaddrinfo(node='::1' service='80')" OK " res='[::1]:80'");
	SEE(getnameinfo(answer->ai_addr, answer->ai_addrlen, buffer, 99, NULL, 0, NI_NUMERICHOST), "getnameinfo(addr='[::1]:80' flags=0x1)" OK " host='::1'");
	SEE(getaddrinfo("x", NULL, &hints, &answer), "getaddrinfo(node='x' service='(null)') ret=-2 errno=0 res='(null)'");
	SEE(gethostbyname("127.0.0.1"), "gethostbyname(name='127.0.0.1') ret=" P " h_errno=0 errno=0", ret);
	SEE(gethostbyname_r("127.0.0.1", &entry, buffer, sizeof(buffer), &found, &error), "gethostbyname_r(name='127.0.0.1')" OK " h_errno=0");
	/* glibc answers for this address by itself. */
	SEE(gethostbyaddr_r(&in6addr_any, 16, AF_INET6, &entry, buffer, sizeof(buffer), &found, &error), "gethostbyaddr_r(type=10) ret=2 errno=2 h_errno=1");
}

int main(void)
{
	close_inherited();
	streams();
	datagrams();
	local();
	bad_pointers();
	names();
	return 0;
}
