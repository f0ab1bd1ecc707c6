/* What libc's events cannot see, and waits that are only futexes to a static program. */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/io_uring.h>
#include <netdb.h>
#include <pthread.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define WAIT_US 300000

static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int has_lock;
static _Atomic int has_had_signal;
static int word;

static void hidden(void)
{
	struct addrinfo *answer;
	int fd = (int)syscall(SYS_openat, AT_FDCWD, "direct", O_WRONLY | O_CREAT, 0600);
	FILE *stream = fopen("buffered", "w");

	syscall(SYS_write, fd, "12345", 5);
	write(fd, "678", 3);
	fputs("abcd", stream);
	fclose(stream);
	close_range(fd, fd, 0);
	syscall(SYS_write, fd, "!", 1);
	syscall(SYS_openat, AT_FDCWD, "absent", O_RDONLY);
	fopen("absent", "r");
	dup2(-1, 60);
	getpwuid(0);
	(void)getaddrinfo("localhost", NULL, &(struct addrinfo){ .ai_family = AF_INET }, &answer);
	dlopen("./library.so", RTLD_NOW);
	if (fork() == 0)
		_exit(7);
	wait(NULL);
}

/* The line of /proc for a thread that is in a system call starts with its number. */
static void await_call(pid_t tid, long wanted)
{
	char path[64];
	long number = -1;

	snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", tid);
	while (number != wanted) {
		FILE *file = fopen(path, "r");

		if (!file)
			exit(77);
		if (fscanf(file, "%ld", &number) != 1)
			usleep(1000);
		fclose(file);
	}
}

static void *hold(void *unused)
{
	pthread_mutex_lock(&shared_lock); /* @hold */
	has_lock = 1;
	await_call(getpid(), SYS_futex);
	usleep(WAIT_US);
	pthread_mutex_unlock(&shared_lock);
	return unused;
}

static void *idle(void *unused)
{
	static int never;

	for (;;)
		syscall(SYS_futex, &never, FUTEX_WAIT_PRIVATE, 0, NULL);
	return unused;
}

static void contend(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, idle, NULL);
	pthread_create(&thread, NULL, hold, NULL);
	while (!has_lock)
		sched_yield();
	pthread_mutex_lock(&shared_lock); /* @contend */
	pthread_join(thread, NULL);
}

static void *wake(void *unused)
{
	await_call(getpid(), SYS_futex);
	usleep(WAIT_US);
	syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
	return unused;
}

static void note_signal(int number)
{
	has_had_signal = number;
}

static void *interrupt_and_wake(void *unused)
{
	await_call(getpid(), SYS_futex);
	usleep(WAIT_US);
	syscall(SYS_tgkill, getpid(), getpid(), SIGUSR1);
	while (!has_had_signal)
		usleep(1000);
	while (syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1) == 0)
		usleep(1000);
	return unused;
}

static void *nap(void *unused)
{
	await_call(getpid(), SYS_futex);
	usleep(WAIT_US);
	return unused;
}

/* It asks for one completion of no request, and so waits until its time is up. */
static int await_ring(void)
{
	struct io_uring_params parameters = { 0 };
	struct __kernel_timespec limit = { .tv_nsec = WAIT_US * 1000L };
	struct io_uring_getevents_arg argument = { .ts = (size_t)&limit };
	long ring = syscall(SYS_io_uring_setup, 1, &parameters);

	if (ring < 0 || !(parameters.features & IORING_FEAT_EXT_ARG))
		return 77;
	syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG,
		&argument, sizeof(argument));
	return 0;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	pthread_t thread;

	if (strcmp(mode, "contend") == 0) {
		contend();
	} else if (strcmp(mode, "futex") == 0) {
		pthread_create(&thread, NULL, wake, NULL);
		syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL); /* @futex */
	} else if (strcmp(mode, "interrupted") == 0) {
		sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = note_signal }, NULL);
		pthread_create(&thread, NULL, interrupt_and_wake, NULL);
		while (syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL) != 0)
			continue;
	} else if (strcmp(mode, "join") == 0) {
		pthread_create(&thread, NULL, nap, NULL);
		pthread_join(thread, NULL);
	} else if (strcmp(mode, "ring") == 0) {
		return await_ring();
	} else {
		hidden();
	}
	return 0;
}
