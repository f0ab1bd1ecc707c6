/* Calls with known fields, and threads and children of every kind. */
#include <dlfcn.h>
#include <linux/futex.h>
#include <linux/openat2.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>

#include "common.h"

#define BAD ((void *)8)
#define STACK_SIZE 65536

static void fields(void)
{
	struct sockaddr_un address = { AF_UNIX, "socket" };
	struct iovec parts[] = { { "ab", 2 }, { "cdef", 4 } };
	struct open_how how = { O_RDONLY, 0, RESOLVE_NO_SYMLINKS };
	char text[16];
	struct stat status;
	int fds[2];

	closefrom(3);
	CHECK(open("file", O_CREAT | O_RDWR, 0600) == 3 && writev(3, parts, 2) == 6);
	CHECK(pread(3, text, 5, 1) == 5 && syscall(SYS_fstat, 3, &status) == 0);
	CHECK(open("missing", O_RDONLY) < 0 && errno == ENOENT);
	CHECK(symlink("file", "link") == 0 && readlink("link", text, sizeof(text)) == 4);
	CHECK(pipe2(fds, O_CLOEXEC) == 0);
	CHECK(socket(AF_UNIX, SOCK_STREAM, 0) == 6);
	CHECK(socket(AF_UNIX, SOCK_STREAM, 0) == 7);
	CHECK(bind(6, (void *)&address, sizeof(address)) == 0 && listen(6, 1) == 0);
	CHECK(connect(7, (void *)&address, sizeof(address)) == 0 && accept(6, NULL, NULL) == 8);
	CHECK(getpeername(7, (void *)&address, &(socklen_t){ 5 }) == 0);
	CHECK(syscall(SYS_futex, fds, FUTEX_WAIT_PRIVATE, 4, &(struct timespec){ 0, 1234 }) < 0);
	syscall(SYS_openat2, AT_FDCWD, "file", &how, sizeof(how));
	CHECK(syscall(999, 1L, 2L, 3L, 4L, 5L, 6L) < 0 && errno == ENOSYS);
	errno = 77;
	CHECK(write(1, "", 0) == 0 && errno == 77);
	execl("missing", "one", "two", NULL);
}

static void bad_pointers(void)
{
	char *page = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct msghdr message = { BAD, 16, BAD, 1, NULL, 0, 0 };
	int fds[2];

	CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, fds) == 0 && munmap(page + 4096, 4096) == 0);
	memset(page, 'x', 4096);
#define REFUSED(...) CHECK(syscall(__VA_ARGS__) < 0 && errno == EFAULT)
	REFUSED(SYS_open, BAD, O_RDONLY);
	REFUSED(SYS_open, page + 4000, O_RDONLY);
	REFUSED(SYS_execve, "/bin/true", BAD, NULL);
	REFUSED(SYS_execve, "/bin/true", ((char *[]){ "true", BAD, NULL }), NULL);
	REFUSED(SYS_stat, "/", BAD);
	REFUSED(SYS_pipe, BAD);
	REFUSED(SYS_nanosleep, BAD, NULL);
	REFUSED(SYS_connect, fds[0], BAD, 16);
	REFUSED(SYS_getsockname, fds[0], page, BAD);
	REFUSED(SYS_writev, fds[0], BAD, 1);
	REFUSED(SYS_sendmsg, fds[0], BAD, 0);
	REFUSED(SYS_sendmsg, fds[0], &message, 0);
	REFUSED(SYS_recvmsg, fds[0], BAD, 0);
	CHECK(syscall(SYS_clone3, BAD, 64) < 0);
}

static void *marking_thread(void *number)
{
	mark((int)(long)number);
	return NULL;
}

static int marking_child(void *number)
{
	mark((int)(long)number);
	return 0;
}

static char *new_stack(void)
{
	char *bottom = malloc(STACK_SIZE);

	return bottom + STACK_SIZE;
}

static void once(void)
{
	mark(0);
}

static void children(void)
{
	pid_t (*libcs_vfork)(void) = dlsym(dlopen("libc.so.6", RTLD_NOW), "vfork");
	char *arguments[] = { "calls", "once", NULL };
	pthread_t thread;
	pid_t child;

	CHECK(!pthread_create(&thread, NULL, marking_thread, (void *)1) &&
	      !pthread_join(thread, NULL));
	if (!(child = fork()))
		mark(2), _exit(0);
	expect_child(child);
	if (!(child = syscall(SYS_fork)))
		mark(3), _exit(0);
	expect_child(child);
	if (!(child = vfork())) /* NOLINT(*.vfork): it is what is tested */
		mark(4), _exit(0); /* NOLINT(*.Vfork): so is this */
	expect_child(child);
	if (!(child = libcs_vfork()))
		mark(5), _exit(0);
	expect_child(child);
	expect_child(clone(marking_child, new_stack(), SIGCHLD, (void *)6));
	expect_child(clone(marking_child, new_stack(), CLONE_VM | CLONE_VFORK, (void *)7));
	CHECK(posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ) == 0);
	expect_child(child);
	mark(8);
}

static int without_libc(void *unused)
{
	(void)unused;
	for (int i = 0; i < 2000; i++) {
		long number = SYS_getsid;

		__asm__ volatile("syscall" : "+a"(number) : "D"(1000000009) : "rcx", "r11");
	}
	return 0;
}

static void foreign_threads(void)
{
	pid_t sharing = clone(without_libc, new_stack(), CLONE_VM, NULL);
	pid_t bare = clone(without_libc, new_stack(), CLONE_VM | CLONE_SETTLS, NULL, NULL, NULL);
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, marking_thread, (void *)1));
	for (int i = 0; i < 2000; i++)
		mark(2);
	expect_child(sharing);
	expect_child(bare);
	CHECK(!pthread_join(thread, NULL));
}

static pthread_mutex_t contended = PTHREAD_MUTEX_INITIALIZER;
static volatile pid_t waiter;

static __attribute__((noinline)) void *wait_for_mutex(void *unused)
{
	waiter = gettid();
	pthread_mutex_lock(&contended);
	pthread_mutex_unlock(&contended);
	return unused;
}

/* The plugin is loaded while another thread exists. */
static void threads(void)
{
	pthread_t thread;
	void *plugin;

	pthread_mutex_lock(&contended);
	CHECK(!pthread_create(&thread, NULL, wait_for_mutex, NULL));
	wait_until_in_call(&waiter, SYS_futex);
	for (int i = 0; getenv("PLUGIN") && i < 2; i++) {
		CHECK(plugin = dlopen(getenv("PLUGIN"), RTLD_NOW));
		((void (*)(void))dlsym(plugin, "plugin_mark"))();
		dlclose(plugin);
	}
	pthread_mutex_unlock(&contended);
	CHECK(!pthread_join(thread, NULL));
}

int main(int argc, char **argv)
{
	SCENARIO(fields);
	SCENARIO(bad_pointers);
	SCENARIO(once);
	SCENARIO(children);
	SCENARIO(foreign_threads);
	SCENARIO(threads);
	return 2;
}
