/* Moves known bytes in each way that --data follows. Descriptors from 50 up are the test's. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

enum { FILE_FD = 50, NULL_FD, SENDER, RECEIVER };

static char room[70000];

static void transfers(void)
{
	struct iovec parts[] = { { "ab", 2 }, { NULL, 0 }, { "cdefghijkl", 10 } };
	struct iovec halves[] = { { room, 3 }, { room + 100, 100 } };
	struct mmsghdr messages[] = { { .msg_hdr = { .msg_iov = parts, .msg_iovlen = 1 } },
				      { .msg_hdr = { .msg_iov = parts + 2, .msg_iovlen = 1 } } };
	FILE *stream = fdopen(FILE_FD, "w");
	int pair[2];

	write(FILE_FD, "hello, world", 12);
	pread(FILE_FD, room, 100, 7);
	writev(FILE_FD, parts, 3);
	preadv(FILE_FD, halves, 2, 19);
	read(FILE_FD, room, 100);
	fputs("stdio", stream);
	fflush(stream);
	socketpair(AF_UNIX, SOCK_DGRAM, 0, pair);
	dup2(pair[0], SENDER);
	dup2(pair[1], RECEIVER);
	send(SENDER, "datagram", 8, 0);
	recv(RECEIVER, room, 4, MSG_TRUNC);
	sendmsg(SENDER, &(struct msghdr){ .msg_iov = parts, .msg_iovlen = 3 }, 0);
	(void)recvmsg(RECEIVER, &(struct msghdr){ .msg_iov = halves, .msg_iovlen = 2 }, 0);
	sendmmsg(SENDER, messages, 2, 0);
}

/* TCP drops what MSG_TRUNC asks for, and leaves the buffer as it was. */
static void discard(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	int client = socket(AF_INET, SOCK_STREAM, 0);
	char stale[] = "stale";

	if (bind(listener, (void *)&address, sizeof(address)) || listen(listener, 1) ||
	    getsockname(listener, (void *)&address, &(socklen_t){ sizeof(address) }) ||
	    connect(client, (void *)&address, sizeof(address)))
		abort();
	write(client, "fresh", 5);
	recv(dup2(accept(listener, NULL, NULL), RECEIVER), stale, 5, MSG_TRUNC | MSG_WAITALL);
}

/* /dev/null takes any bytes without reading them. */
static void bad_pointers(void)
{
	size_t page = getpagesize();
	char *edge =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct iovec parts[] = { { "ab", 2 }, { edge + page - 3, 4 }, { "z", 1 } };

	edge += page;
	mprotect(edge, page, PROT_NONE);
	memcpy(edge - 3, (char[]){ 'e', 'n', 'd' }, 3);
	write(NULL_FD, edge, 10);
	write(NULL_FD, edge - 3, 10);
	writev(NULL_FD, parts, 3);
	write(FILE_FD, edge, 10);
	writev(FILE_FD, (void *)edge, 1);
	discard();
}

int main(int argc, char **argv)
{
	static const char odd[] = "a\0\033[2J\"\xff\n</script>é";

	dup2(open("file", O_RDWR | O_CREAT | O_TRUNC, 0600), FILE_FD);
	dup2(open("/dev/null", O_WRONLY), NULL_FD);
	if (argc < 2) {
		transfers();
	} else if (strcmp(argv[1], "bad") == 0) {
		bad_pointers();
	} else if (strcmp(argv[1], "odd") == 0) {
		write(FILE_FD, odd, sizeof(odd) - 1);
		write(FILE_FD, "plain", 5);
	} else {
		memset(room, 'x', sizeof(room));
		writev(NULL_FD, (struct iovec[]){ { "y", 1 }, { room, sizeof(room) } }, 2);
	}
	return 0;
}
