/* Moves known numbers of bytes through descriptors that change their numbers and owners. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static char bytes[4096];

static void put(int fd, size_t size)
{
	if (write(fd, bytes, size) != (ssize_t)size)
		abort();
}

static void take(int fd, size_t size)
{
	if (recv(fd, bytes, size, MSG_WAITALL) != (ssize_t)size)
		abort();
}

static int create(const char *path, int flags)
{
	return open(path, O_RDWR | O_CREAT | flags, 0600);
}

/* The parent reuses the number before the child records anything. */
static void hand_down(char *self)
{
	int gate[2];

	dup2(create("inherited", 0), 20);
	dup3(create("secret", 0), 21, O_CLOEXEC);
	if (pipe(gate))
		abort();
	if (fork() == 0) {
		syscall(SYS_read, gate[0], bytes, 1);
		put(20, 7);
		put(21, 5);
		execl(self, self, "after-exec", NULL);
	}
	dup2(create("successor", 0), 20);
	put(gate[1], 1);
	put(20, 3);
	wait(NULL);
}

static void after_exec(void)
{
	put(20, 70);
	syscall(SYS_dup3, syscall(SYS_openat, AT_FDCWD, "unseen", O_WRONLY | O_CREAT, 0600), 21, 0);
	put(21, 2);
}

static void files(char *self)
{
	int fd = create("data", 0);
	int copy = dup(fd);
	FILE *stream;

	put(fd, 100);
	close(fd);
	put(copy, 20);
	put(fcntl(copy, F_DUPFD, 50), 3);
	if (sendfile(create("./copy", 0), copy, &(off_t){ 0 }, 60) != 60)
		abort();
	for (int i = 0; i < 4; i++)
		open("missing", O_RDONLY); /* @missing */
	mkdir("below", 0700);
	put(openat(open("below", O_RDONLY), "relative", O_WRONLY | O_CREAT, 0600), 9);
	hand_down(self);
	stream = chdir("below") ? NULL : fopen("buffered", "w");
	fputs("eleven char", stream);
	fclose(stream);
}

static void talk(struct sockaddr_in *address, int listener)
{
	int client = socket(AF_INET, SOCK_STREAM, 0);
	int copy = dup(client);
	int server = connect(client, (void *)address, sizeof(*address)) ?
			     -1 :
			     accept(listener, NULL, NULL);

	put(copy, 300);
	recv(server, bytes, 1, MSG_PEEK);
	take(server, 300);
	send(server, bytes, 40, 0);
	take(client, 40);
	close(client);
	close(copy);
	close(server);
}

static int bound(int type, struct sockaddr_in *address)
{
	int fd = socket(AF_INET, type, 0);

	*address = (struct sockaddr_in){ AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	if (bind(fd, (void *)address, sizeof(*address)) ||
	    getsockname(fd, (void *)address, &(socklen_t){ sizeof(*address) }))
		abort();
	printf("%d ", ntohs(address->sin_port));
	return fd;
}

/* Prints the ports: one that listens, one that does not, and one for datagrams. */
static void net(void)
{
	struct sockaddr_in open_port, shut_port, datagrams, sender;
	int listener = bound(SOCK_STREAM, &open_port);
	int refused = socket(AF_INET, SOCK_STREAM, 0);
	int receiver;

	listen(listener, 1);
	for (int i = 0; i < 3; i++)
		talk(&open_port, listener);
	bound(SOCK_STREAM, &shut_port);
	if (!connect(refused, (void *)&shut_port, sizeof(shut_port))) /* @refused */
		abort();
	receiver = bound(SOCK_DGRAM, &datagrams);
	sendto(socket(AF_INET, SOCK_DGRAM, 0), bytes, 17, 0, (void *)&datagrams, sizeof(datagrams));
	recvfrom(receiver, bytes, sizeof(bytes), 0, (void *)&sender,
		 &(socklen_t){ sizeof(sender) });
}

static void walk(void)
{
	mkdir("below", 0700);
	for (int i = 0; i < 100; i++) {
		if (chdir("below") || !access("absent", F_OK) || chdir(".."))
			abort();
	}
}

static void odd(char *self)
{
	struct iovec part = { bytes, 50 };
	int one[2], two[2];
	sigset_t none;

	if (pipe(one) || pipe(two) || vmsplice(one[1], &part, 1, 0) != 50 ||
	    tee(one[0], two[1], 50, 0) != 50 || vmsplice(one[0], &part, 1, 0) != 50)
		abort();
	put(open(".", O_TMPFILE | O_WRONLY, 0600), 9);
	sigemptyset(&none);
	signalfd(signalfd(-1, &none, 0), &none, 0);
	ioctl(dup3(create("inherited", 0), 20, O_CLOEXEC), FIONCLEX);
	ioctl(dup2(create("secret", 0), 21), FIOCLEX);
	execl(self, self, "after-exec", NULL);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		files(argv[0]);
	else if (strcmp(argv[1], "net") == 0)
		net();
	else if (strcmp(argv[1], "walk") == 0)
		walk();
	else if (strcmp(argv[1], "odd") == 0)
		odd(argv[0]);
	else
		after_exec();
	return 0;
}
