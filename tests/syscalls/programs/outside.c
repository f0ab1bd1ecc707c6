/* Makes the system calls of the scene that its first argument names. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) \
	((condition) ? (void)0 : (void)(fprintf(stderr, "failed: %s\n", #condition), exit(99)))

static char **operands;
static char buffer[256];

/* A copy of the text, in a page that this process has not touched. */
static char *untouched(const char *text)
{
	int fd = memfd_create("text", 0);

	CHECK(write(fd, text, strlen(text) + 1) > 0);
	return mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0);
}

static void use_files(const char *late_path)
{
	struct iovec parts[] = { { "two ", 4 }, { "", 0 }, { "parts", 5 } };
	int fd = open("file", O_RDWR | O_CREAT | O_TRUNC, 0600);
	struct stat status;
	int ends[2];

	CHECK(write(fd, "hello\0world", 11) == 11 && writev(fd, parts, 3) == 9);
	CHECK(pread(fd, buffer, sizeof(buffer), 0) == 20 && syscall(SYS_fstat, fd, &status) == 0);
	CHECK(close(fd) == 0 && rename("file", "moved") == 0 && symlink("moved", "link") == 0);
	CHECK(readlink("link", buffer, sizeof(buffer)) == 5 && unlink("link") == 0);
	CHECK(open(late_path, O_RDONLY) < 0 && syscall(SYS_access, 8, 0) < 0);
	CHECK(pipe(ends) == 0 && syscall(400, 1, 2, 3, 4, 5, 6) < 0);
	CHECK(write(STDOUT_FILENO, "out\n", 4) == 4);
	nanosleep(&(struct timespec){ .tv_nsec = 1234 }, NULL);
}

static void use_sockets(void)
{
	struct sockaddr_un name = { AF_UNIX, "socket" };
	struct iovec part = { buffer, sizeof(buffer) };
	struct sockaddr_un other;
	struct msghdr message = { &other, sizeof(other), &part, .msg_iovlen = 1 };
	int listener = socket(AF_UNIX, SOCK_STREAM, 0);
	int client = socket(AF_UNIX, SOCK_STREAM, 0);
	int server;

	CHECK(bind(listener, (void *)&name, sizeof(name)) == 0 && listen(listener, 1) == 0);
	CHECK(bind(client, (void *)&(struct sockaddr_un){ AF_UNIX, "client" }, sizeof(name)) == 0);
	CHECK(connect(client, (void *)&name, sizeof(name)) == 0);
	server = accept(listener, NULL, NULL);
	CHECK(send(client, "request", 7, 0) == 7 && recvmsg(server, &message, 0) == 7);
	CHECK(getpeername(client, (void *)&other, &(socklen_t){ sizeof(other) }) == 0);
	CHECK(unlink("socket") == 0 && unlink("client") == 0);
}

static void work(void)
{
	const char *late_path = untouched("/no/such/untouched");

	(void)access("/begin", F_OK);
	use_files(late_path);
	use_sockets();
	(void)access("/end", F_OK);
}

static void *do_work(void *unused)
{
	work();
	return unused;
}

/* It has no call whose number depends on timing. */
static void family(void)
{
	const char *late_path = untouched(operands[-2]);
	const char *late_scene = untouched("work");
	pthread_t thread;

	if (fork() == 0)
		execl(late_path, "child", late_scene, NULL);
	CHECK(wait(NULL) > 0);
	pthread_create(&thread, NULL, do_work, NULL);
	pthread_join(thread, NULL);
}

static void *execute(void *unused)
{
	execv(operands[0], operands);
	return unused;
}

static void exec_in_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, execute, NULL);
	pause();
}

static __attribute__((noinline)) void wait_for_condition(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

	pthread_mutex_lock(&lock);
	pthread_cond_timedwait(&condition, &lock, &(struct timespec){ .tv_sec = 1 });
}

static void flood(void)
{
	for (long left = atol(operands[0]); left; left--)
		syscall(SYS_getppid);
}

/* Takes one letter at a time, and answers each with a line. It has files and sockets open first. */
static void serve(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	int client = socket(AF_INET, SOCK_STREAM, 0);
	int log = open("log", O_WRONLY | O_CREAT, 0600);
	pthread_t thread;
	int server;
	char step;

	CHECK(bind(listener, (void *)&address, sizeof(address)) == 0 && listen(listener, 1) == 0);
	getsockname(listener, (void *)&address, &(socklen_t){ sizeof(address) });
	CHECK(connect(client, (void *)&address, sizeof(address)) == 0);
	server = accept(listener, NULL, NULL);
	dprintf(STDOUT_FILENO, "%d\n", ntohs(address.sin_port));
	while (read(STDIN_FILENO, &step, 1) == 1) {
		if (step == 'w')
			CHECK(write(log, "a", 1) + write(client, "b", 1) +
				      read(server, buffer, 1) ==
			      3);
		if (step == 't' && pthread_create(&thread, NULL, do_work, NULL) == 0)
			pthread_join(thread, NULL);
		if (step == 'c' && fork() == 0)
			_exit(access("/child", F_OK));
		if (step == 'c')
			wait(NULL);
		if (step == 'f')
			flood();
		dprintf(STDOUT_FILENO, "done\n");
	}
}

static void refused_call(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rmdir, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EDOM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, code }) == 0);
	CHECK(rmdir("/refused") < 0 && errno == EDOM);
}

static void old_call(void)
{
	long result = 20; /* getpid there, and writev here */

#ifdef __x86_64__
	__asm__ volatile("int $0x80" : "+a"(result) : : "r8", "r9", "r10", "r11", "memory");
#endif
	CHECK(result == getpid());
}

static void note_signal(int number)
{
	buffer[0] = (char)number;
}

/* A parent sees its child's stop, continuation and end. The child does not run while stopped. */
static void signals(void)
{
	int ends[2];
	int status;
	pid_t child;

	signal(SIGUSR1, note_signal);
	signal(SIGTRAP, note_signal);
	CHECK(raise(SIGUSR1) == 0 && buffer[0] == SIGUSR1);
	CHECK(raise(SIGTRAP) == 0 && buffer[0] == SIGTRAP);
	CHECK(pipe2(ends, O_NONBLOCK) == 0);
	child = fork();
	if (child == 0) {
		raise(SIGSTOP);
		CHECK(write(ends[1], "x", 1) == 1);
		for (;;)
			pause();
	}
	CHECK(waitpid(child, &status, WUNTRACED) == child && WSTOPSIG(status) == SIGSTOP);
	usleep(20000);
	CHECK(read(ends[0], buffer, 1) < 0 && kill(child, SIGCONT) == 0);
	CHECK(waitpid(child, &status, WCONTINUED) == child && WIFCONTINUED(status));
	CHECK(fcntl(ends[0], F_SETFL, 0) == 0 && read(ends[0], buffer, 1) == 1);
	CHECK(kill(child, SIGTERM) == 0 && wait(&status) == child && WTERMSIG(status) == SIGTERM);
	raise(SIGHUP);
}

static void debug(void)
{
	pid_t child = fork();
	int status;

	if (child == 0)
		_exit(ptrace(PTRACE_TRACEME, 0, 0, 0) == 0 ? 0 : 1);
	CHECK(wait(&status) == child && status == 0);
	child = fork();
	if (child == 0) {
		for (;;)
			pause();
	}
	status = (int)ptrace(PTRACE_SEIZE, child, 0, 0);
	CHECK(kill(child, SIGKILL) == 0 && status == 0);
}

static void exec_in_secret(void)
{
	CHECK(prctl(PR_SET_DUMPABLE, 0) == 0 && access("/", F_OK) == 0);
	execv(operands[0], operands);
}

static void exec_by_descriptor(void)
{
	CHECK(dup2(open(operands[0], O_RDONLY), 90) == 90);
	execv(operands[1], operands + 1);
}

static void await_sleep(pid_t pid)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	do {
		int fd = open(path, O_RDONLY);

		usleep(1000);
		CHECK(read(fd, buffer, sizeof(buffer) - 1) > 0 && close(fd) == 0);
	} while (strrchr(buffer, ')')[2] != 'S');
}

/* The child's only sleep is its poll, which a stop interrupts. */
static void resume(void)
{
	int ends[2];
	int status;
	pid_t child;

	CHECK(pipe(ends) == 0);
	child = fork();
	if (child == 0)
		_exit(syscall(SYS_poll, &(struct pollfd){ ends[0], POLLIN, 0 }, 1, 600000) != 1);
	await_sleep(child);
	CHECK(kill(child, SIGSTOP) == 0 && waitpid(child, &status, WUNTRACED) == child);
	CHECK(kill(child, SIGCONT) == 0 && write(ends[1], "x", 1) == 1);
	CHECK(wait(&status) == child && status == 0);
}

static void show_user(void)
{
	printf("%d\n", geteuid());
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenes[] = {
		{ "work", work },
		{ "family", family },
		{ "exec", exec_in_thread },
		{ "wait", wait_for_condition },
		{ "flood", flood },
		{ "serve", serve },
		{ "refused", refused_call },
		{ "old", old_call },
		{ "signals", signals },
		{ "debug", debug },
		{ "user", show_user },
		{ "secret", exec_in_secret },
		{ "descriptor", exec_by_descriptor },
		{ "resume", resume },
	};

	operands = argv + 2;
	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (strcmp(argv[1], scenes[i].name) == 0) {
			scenes[i].run();
			return 0;
		}
	}
	return 98;
}
