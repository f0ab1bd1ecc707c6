/* Prints how many bytes of stack each of some calls uses, as "BYTES NAME". Link it with -z now. */
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "common.h"

#define PAINTED_SIZE 32768
#define PAINT 0xa5

static __attribute__((noinline)) void measure(const char *name, void (*call)(void))
{
	volatile unsigned char *top = __builtin_frame_address(0);
	volatile unsigned char *at;

	/* The gap is for this function's own variables. */
	for (at = top - 128; at > top - PAINTED_SIZE;)
		*--at = PAINT;
	call();
	while (*at == PAINT)
		at++;
	printf("%td %s\n", top - at, name);
}

static int fd = STDERR_FILENO;

static void call_write(void)
{
	CHECK(write(fd, "", 0) == 0);
}

static void call_open(void)
{
	close(open("/dev/null", O_RDONLY));
}

static void call_stat(void)
{
	static struct stat status;

	CHECK(stat(".", &status) == 0);
}

static void call_lock(void)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&mutex);
	pthread_mutex_unlock(&mutex);
}

static void call_connect(void)
{
	static const struct sockaddr_in address = { .sin_family = AF_INET };

	CHECK(connect(-1, (const struct sockaddr *)&address, sizeof(address)) < 0);
}

static void call_exec(void)
{
	static char *arguments[] = { "missing", NULL };

	execve("missing", arguments, arguments + 1);
}

static void call_receive(void)
{
	static struct sockaddr_storage address;
	static socklen_t length = sizeof(address);

	CHECK(recvfrom(fd, NULL, 0, MSG_DONTWAIT, (struct sockaddr *)&address, &length) <= 0);
}

static void *in_new_thread(void *unused)
{
	measure("first-of-thread", call_write);
	return unused;
}

/* The raw call runs no handlers and is not traced, so the child is set up inside the call. */
static void in_new_process(const char *name, void (*call)(void))
{
	pid_t child;

	fflush(stdout);
	child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
	if (child == 0) {
		measure(name, call);
		fflush(stdout);
		_exit(0);
	}
	reap(child);
}

int main(void)
{
	int pair[2];

	measure("first-of-kind", call_write);
	measure("again", call_write);
	measure("open", call_open);
	measure("stat", call_stat);
	measure("malloc", mark);
	measure("lock", call_lock);
	measure("connect", call_connect);
	measure("exec", call_exec);
	pthread_join(start_thread(in_new_thread, NULL), NULL);
	in_new_process("first-of-process", call_write);
	in_new_process("exec-first", call_exec);
	/* The shim does not see this socket made, so it describes it at its first use. */
	CHECK(syscall(SYS_socketpair, AF_UNIX, SOCK_DGRAM, 0, pair) == 0);
	fd = pair[0];
	in_new_process("receive-first", call_receive);
	measure("receive", call_receive);
	return 0;
}
