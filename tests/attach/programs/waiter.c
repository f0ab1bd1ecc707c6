/*
 * Usage: waiter CALL MS [restart]
 * Waits in that call for MS milliseconds, if it has a timeout, again and again. On SIGTERM it
 * prints "intact". It prints "woken" when SIGUSR1 has interrupted the call, and "handled" when its
 * handler runs, which has SA_RESTART if asked. Anything else that ends a call early is a fault.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define IS(name) (strcmp(call, name) == 0)
#define BLOCK_SIZE (1 << 20)

static volatile sig_atomic_t is_handled;
static int epoll, pipe_ends[2], sockets[2];
static char block[BLOCK_SIZE];

static void say(const char *line)
{
	if (write(1, line, strlen(line)) < 0)
		abort();
}

static void on_signal(int number)
{
	is_handled = true;
	say(number == SIGTERM ? "intact\n" : "handled\n");
	if (number == SIGTERM)
		_exit(0);
}

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Returns 0 when the time is up. */
static long wait_in(const char *call, int ms)
{
	struct timespec time = { ms / 1000, ms % 1000 * 1000000L };
	struct timeval value = { ms / 1000, ms % 1000 * 1000L };
	long end_ns = now_ns() + ms * 1000000L;
	struct epoll_event event;
	sem_t semaphore;
	sigset_t set;

	sigemptyset(&set);
	sem_init(&semaphore, 0, 0);
	if (IS("nanosleep"))
		return nanosleep(&time, NULL);
	if (IS("poll"))
		return poll(NULL, 0, ms);
	if (IS("ppoll"))
		return ppoll(NULL, 0, &time, &set);
	if (IS("select"))
		return select(0, NULL, NULL, NULL, &value);
	if (IS("epoll_wait"))
		return epoll_wait(epoll, &event, 1, ms);
	if (IS("epoll_pwait"))
		return epoll_pwait(epoll, &event, 1, ms, &set);
	if (IS("sigtimedwait"))
		return sigtimedwait(&set, NULL, &time) < 0 && errno == EAGAIN ? 0 : -1;
	if (IS("sem_clockwait")) {
		time = (struct timespec){ end_ns / 1000000000, end_ns % 1000000000 };
		return sem_clockwait(&semaphore, CLOCK_MONOTONIC, &time) && errno == ETIMEDOUT ? 0 :
												 -1;
	}
	if (IS("recv")) {
		/* The kernel counts this in ticks, and may be one early. */
		value.tv_usec += 10000;
		setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &value, sizeof(value));
		return recv(sockets[0], block, 1, 0) < 0 && errno == EAGAIN ? 0 : -1;
	}
	if (IS("read"))
		return read(pipe_ends[0], block, 1);
	if (IS("sigsuspend"))
		return sigsuspend(&set);
	return pause();
}

static ssize_t transfer_block(const char *call, int fd)
{
	struct iovec parts[] = { { block, 5 },
				 { block + 5, BLOCK_SIZE / 2 - 5 },
				 { block + BLOCK_SIZE / 2, BLOCK_SIZE / 2 } };

	if (IS("write"))
		return write(fd, block, BLOCK_SIZE);
	if (IS("writev"))
		return writev(fd, parts, 3);
	if (IS("sendmsg"))
		return sendmsg(fd, &(struct msghdr){ .msg_iov = parts, .msg_iovlen = 3 }, 0);
	if (IS("recv-all"))
		return recv(fd, block, BLOCK_SIZE, MSG_WAITALL);
	return read(fd, block, BLOCK_SIZE);
}

/* A child is at the other end. It checks the bytes, and takes a nap of MS after each few. */
static void serve(const char *call, int ms)
{
	static char part[BLOCK_SIZE / 16];

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (size_t at = 0;; at = (at + sizeof(part)) % BLOCK_SIZE) {
		if (IS("recv-all"))
			send(sockets[1], block + at, sizeof(part), 0);
		else if (recv(sockets[1], part, sizeof(part), MSG_WAITALL) != sizeof(part))
			_exit(0);
		else if (memcmp(part, block + at, sizeof(part)) != 0)
			say("wrong bytes\n");
		usleep((useconds_t)ms * 1000);
	}
}

static void transfer(const char *call, int ms)
{
	int fd = IS("read-zeros") ? open("/dev/zero", O_RDONLY) : sockets[0];

	for (int i = 0; i < BLOCK_SIZE; i++)
		block[i] = (char)(i % 251);
	if (fd == sockets[0] && fork() == 0)
		serve(call, ms);
	while (transfer_block(call, fd) == BLOCK_SIZE &&
	       (fd != sockets[0] || block[BLOCK_SIZE - 1] == (char)((BLOCK_SIZE - 1) % 251)))
		;
	say("short\n");
	exit(1);
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_handler = on_signal,
				    .sa_flags = argc > 3 ? SA_RESTART : 0 };
	const char *call = argv[1];
	int ms = (int)strtol(argv[2], NULL, 10);
	sigset_t set;

	epoll = epoll_create1(0);
	if (pipe(pipe_ends) < 0 || socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) < 0)
		return 2;
	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	/* These calls let the signal in only while they wait. */
	sigemptyset(&set);
	if (IS("ppoll") || IS("epoll_pwait") || IS("sigsuspend"))
		sigaddset(&set, SIGUSR1);
	sigprocmask(SIG_SETMASK, &set, NULL);
	say("ready\n");
	if (IS("write") || IS("writev") || IS("sendmsg") || IS("recv-all") || IS("read-zeros"))
		transfer(call, ms);
	for (;;) {
		long start_ns = now_ns();
		long result = wait_in(call, ms);

		if (result < 0 && errno == EINTR && is_handled) {
			is_handled = false;
			say("woken\n");
		} else if (result != 0 || now_ns() - start_ns < ms * 1000000L) {
			printf("%ld after %ld ns: %m\n", result, now_ns() - start_ns);
			return 1;
		}
	}
}
