/* Sockets on loopback whose peer, bytes or failure is not where the simplest call has it. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define MUST(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))
#define TO(address) (void *)&(address), sizeof(address)

static char bytes[4096];

/* Prints the port. */
static int bound(int type, struct sockaddr_in *address)
{
	int fd = socket(AF_INET, type, 0);

	*address = (struct sockaddr_in){ AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	MUST(!bind(fd, TO(*address)));
	MUST(!getsockname(fd, (void *)address, &(socklen_t){ sizeof(*address) }));
	MUST(type != SOCK_STREAM || !listen(fd, 8));
	printf("%d ", ntohs(address->sin_port));
	return fd;
}

static int begin_connecting(struct sockaddr_in address)
{
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);

	MUST(connect(fd, TO(address)) < 0 && errno == EINPROGRESS);
	MUST(poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, -1) == 1);
	return fd;
}

static int socket_error(int fd)
{
	int error;

	MUST(!getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof(error) }));
	return error;
}

static void refused(void)
{
	struct sockaddr_un local = { AF_UNIX, "\0" };
	struct sockaddr_in shut, open;
	int fd;

	bound(SOCK_STREAM | SOCK_CLOEXEC, &shut);
	bound(SOCK_STREAM, &open);
	MUST(socket_error(begin_connecting(shut)) == ECONNREFUSED);
	MUST(recv(begin_connecting(shut), bytes, 1, 0) < 0 && errno == ECONNREFUSED);
	MUST(connect(begin_connecting(shut), TO(shut)) < 0 && errno == ECONNREFUSED);
	fd = begin_connecting(open);
	MUST(!socket_error(fd) && !connect(fd, TO(open)));
	MUST(connect(fd, TO(open)) < 0 && errno == EISCONN);

	strcpy(local.sun_path, "full");
	fd = socket(AF_UNIX, SOCK_STREAM, 0);
	MUST(!bind(fd, TO(local)) && !listen(fd, 0));
	while (!connect(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0), TO(local)))
		continue;
	MUST(errno == EAGAIN);
}

static struct mmsghdr message(struct sockaddr_in *address, struct iovec *part)
{
	return (struct mmsghdr){ { address, sizeof(*address), part, 1, NULL, 0, 0 }, 0 };
}

static void datagrams(void)
{
	struct sockaddr_in one, two, own, senders[2];
	struct iovec parts[] = { { bytes, 100 }, { bytes, 200 }, { bytes, sizeof(bytes) } };
	struct mmsghdr out[] = { message(&one, &parts[0]), message(&two, &parts[1]) };
	struct mmsghdr in[] = { message(&senders[0], &parts[2]), message(&senders[1], &parts[2]) };
	int second;
	int fd;

	bound(SOCK_DGRAM, &one);
	second = bound(SOCK_DGRAM, &two);
	fd = bound(SOCK_DGRAM, &own);
	MUST(sendmmsg(fd, out, 2, 0) == 2);
	MUST(!connect(fd, TO(one)));
	MUST(send(fd, bytes, 1, 0) == 1 && sendto(fd, bytes, 2, 0, TO(two)) == 2);
	MUST(recvmmsg(second, in, 2, 0, NULL) == 2);
	MUST(!connect(fd, &(struct sockaddr){ AF_UNSPEC }, sizeof(struct sockaddr)));
	MUST(send(fd, bytes, 1, 0) < 0);
}

static void stream(void)
{
	struct sockaddr_in address,
		other = { AF_INET, htons(9), .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int file = open("page", O_RDWR | O_CREAT, 0600);
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	struct stat status;

	bound(SOCK_STREAM, &address);
	signal(SIGPIPE, SIG_IGN);
	MUST(!ftruncate(file, 500) && !connect(fd, TO(address)));
	MUST(sendto(fd, bytes, 7, 0, TO(other)) == 7);
	MUST(!fstatat(fd, "", &status, AT_EMPTY_PATH));
	MUST(sendfile(fd, file, NULL, 300) == 300);
	MUST(!shutdown(fd, SHUT_WR) && sendfile(fd, file, NULL, 200) < 0);
}

/* No call waits for a peer, as in an event loop. The third peer never answers. */
static void replies(void)
{
	int clients[3], servers[3];

	for (int i = 0; i < 3; i++) {
		struct sockaddr_in address;
		int listener = bound(SOCK_STREAM, &address);

		clients[i] = begin_connecting(address);
		servers[i] = accept(listener, NULL, NULL);
	}
	MUST(write(clients[2], bytes, 1) == 1);
	for (int round = 0; round < 4; round++) {
		int i = round % 2;

		MUST(write(clients[i], bytes, 1) == 1 && write(clients[i], bytes, 1) == 1);
		MUST(recv(servers[i], bytes, 2, MSG_WAITALL) == 2);
		MUST(read(clients[i], bytes, 1) < 0 && errno == EAGAIN);
		usleep(i ? 100000 : 0);
		MUST(write(servers[i], bytes, 2) == 2);
		MUST(poll(&(struct pollfd){ clients[i], POLLIN, 0 }, 1, -1) == 1);
		MUST(read(clients[i], bytes, 1) == 1 && read(clients[i], bytes, 1) == 1);
	}
	close(clients[2]);
	usleep(100000);
}

int main(int argc, char **argv)
{
	if (strcmp(argv[argc - 1], "refused") == 0)
		refused();
	else if (strcmp(argv[argc - 1], "datagrams") == 0)
		datagrams();
	else if (strcmp(argv[argc - 1], "stream") == 0)
		stream();
	else
		replies();
	return 0;
}
