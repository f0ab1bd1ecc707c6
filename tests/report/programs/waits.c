/* Clients whose wait for a reply ends in each possible way. Each prints its peer's port. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define MUST(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))
#define TO(address) (void *)&(address), sizeof(address)
#define IS(name) (strcmp(how, name) == 0)

static char bytes[1000];
static struct sockaddr_in address;

static int bound(int type)
{
	int fd = socket(AF_INET, type, 0);

	address = (struct sockaddr_in){ AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	MUST(!bind(fd, TO(address)));
	MUST(!getsockname(fd, (void *)&address, &(socklen_t){ sizeof(address) }));
	dprintf(STDOUT_FILENO, "%d ", ntohs(address.sin_port));
	return fd;
}

/* Returns the client, which has sent 3 bytes. */
static int ask(int *server)
{
	int listener = bound(SOCK_STREAM);
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	MUST(!listen(listener, 1) && !connect(fd, TO(address)) && write(fd, bytes, 3) == 3);
	*server = accept(listener, NULL, NULL);
	return fd;
}

/* SIGALRM ends it, 300 ms from now. */
static void hang(const char *how)
{
	int server;
	int fd = ask(&server);
	int copy = IS("copied") ? dup(fd) : fd;

	if (copy != fd || (IS("forked") && fork() == 0)) {
		close(fd);
		if (copy == fd)
			_exit(0);
	}
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 300000 }, NULL);
	if (IS("read"))
		MUST(read(fd, bytes, 1) < 0);
	if (IS("open"))
		MUST(open("fifo", O_RDONLY) < 0);
	poll(&(struct pollfd){ copy, POLLIN, 0 }, 1, -1);
}

/* The wait is over by the time of the last sleep. */
static void give_up(const char *how)
{
	int server;
	int fd = ask(&server);

	if (IS("eof"))
		MUST(read(server, bytes, 3) == 3 && !close(server) && !read(fd, bytes, 1));
	if (IS("reset"))
		MUST(!close(server) && read(fd, bytes, 1) < 0 && errno == ECONNRESET);
	if (IS("dup2"))
		MUST(dup2(STDOUT_FILENO, fd) == fd);
	if (IS("close_range"))
		MUST(!close_range(fd, fd, 0));
	if (IS("shutdown"))
		MUST(!shutdown(fd, SHUT_RDWR));
	usleep(100000);
}

static void datagrams(int peers)
{
	struct sockaddr_in sender;
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	int server = -1;
	int pair[2];

	for (int i = 0; i < peers; i++) {
		server = bound(SOCK_DGRAM);
		MUST(sendto(fd, bytes, 1, 0, TO(address)) == 1);
	}
	MUST(recvfrom(server, bytes, 1, 0, (void *)&sender, &(socklen_t){ sizeof(sender) }) == 1);
	MUST(sendto(server, bytes, 1000, 0, TO(sender)) == 1000);
	MUST(recvfrom(fd, bytes, 10, MSG_TRUNC, NULL, NULL) == 1000);
	MUST(!socketpair(AF_UNIX, SOCK_STREAM, 0, pair) && write(pair[0], bytes, 2) == 2);
}

static void fail(void)
{
	struct timeval limit = { .tv_usec = 100000 };
	int holder = open("locked", O_RDWR | O_CREAT, 0600);
	int server;
	int fd = ask(&server);

	MUST(!setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit)));
	MUST(read(fd, bytes, 1) < 0 && errno == EAGAIN);
	limit.tv_sec = 100;
	MUST(!setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit)));
	MUST(recv(fd, bytes, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN);
	MUST(!lockf(holder, F_LOCK, 0) && !flock(holder, LOCK_EX));
	if (fork() == 0) {
		fd = open("locked", O_RDWR);
		MUST(fcntl(fd, F_SETLK, &(struct flock){ .l_type = F_WRLCK }) &&
		     lockf(fd, F_TLOCK, 0) && flock(fd, LOCK_EX | LOCK_NB));
		_exit(0);
	}
	wait(NULL);
	MUST(rename("locked", "absent/one") && link("locked", "absent/two"));
}

static void mislead(void)
{
	int file = open("old", O_RDWR | O_CREAT, 0600);
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);

	bound(SOCK_STREAM);
	MUST(connect(fd, TO(address)) < 0 && poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, -1) == 1);
	MUST(!freopen("absent", "r", fdopen(file, "r")));
	MUST(syscall(SYS_openat, AT_FDCWD, "new", O_WRONLY | O_CREAT, 0600) == file);
	MUST(write(file, bytes, 7) == 7);
}

static void slow(void)
{
	int server;
	int fd = ask(&server);

	usleep(200000);
	MUST(write(server, bytes, 1) == 1 && read(fd, bytes, 1) == 1);
}

int main(int argc, char **argv)
{
	const char *how = argv[1];

	if (IS("hang"))
		hang(argv[argc - 1]);
	else if (IS("datagrams"))
		datagrams(atoi(argv[argc - 1]));
	else if (IS("fail"))
		fail();
	else if (IS("mislead"))
		mislead();
	else if (IS("slow"))
		slow();
	else
		give_up(how);
	return 0;
}
