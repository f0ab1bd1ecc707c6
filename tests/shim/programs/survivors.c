/* Things that programs do, and that tracers have not survived. Each leaves marks. */
#include <dirent.h>
#include <sched.h>
#include <semaphore.h>
#include <setjmp.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "common.h"

static void once(void)
{
	mark();
}

static void *check_errno(void *unused)
{
	/* Enough to fill the smallest buffer many times. */
	for (int i = 1; i <= 5000; i++) {
		errno = i;
		mark();
		CHECK(access("/", F_OK) == 0);
		CHECK(errno == i);
	}
	return unused;
}

static void errno_kept(void)
{
	CHECK(errno == 0);
	pthread_join(start_thread(check_errno, NULL), NULL);
}

static int turns_before_cancellation;

static void *mark_while_cancelled(void *unused)
{
	pthread_cancel(pthread_self());
	for (; turns_before_cancellation < 5000; turns_before_cancellation++)
		mark();
	pause();
	return unused;
}

static void cancellation(void)
{
	void *result;

	pthread_join(start_thread(mark_while_cancelled, NULL), &result);
	CHECK(result == PTHREAD_CANCELED && turns_before_cancellation == 5000);
}

static void *take_while_cancelled(void *form)
{
	static const struct timespec past;
	static sem_t sem;

	sem_init(&sem, 0, 1);
	pthread_cancel(pthread_self());
	if (strcmp(form, "sem_clockwait") == 0)
		sem_clockwait(&sem, CLOCK_MONOTONIC, &past);
	else if (strcmp(form, "sem_timedwait") == 0)
		sem_timedwait(&sem, &past);
	else
		sem_wait(&sem);
	return NULL;
}

static void free_semaphores(void)
{
	static char *const forms[] = { "sem_wait", "sem_timedwait", "sem_clockwait" };
	void *result;

	for (size_t i = 0; i < COUNT(forms); i++) {
		pthread_join(start_thread(take_while_cancelled, forms[i]), &result);
		printf("%s %s\n", forms[i], result == PTHREAD_CANCELED ? "cancelled" : "returned");
	}
}

static void descriptors(void)
{
	struct stat status;

	mark();
	closefrom(0);
	mark();
	CHECK(creat("victim", 0600) == 0);
	for (int fd = 1; fd < 200; fd++)
		CHECK(dup(0) == fd);
	pthread_join(start_thread(check_errno, NULL), NULL);
	CHECK(fstat(0, &status) == 0 && status.st_size == 0);
}

static int entries_in(const char *path)
{
	DIR *folder = opendir(path);
	int count = -2;

	CHECK(folder != NULL);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

static void footprint(void)
{
	struct sigaction action;
	sigset_t mask;

	mark();
	printf("%d threads, %d descriptors, signals", entries_in("/proc/self/task"),
	       entries_in("/proc/self/fd"));
	sigprocmask(SIG_BLOCK, NULL, &mask);
	for (int number = 1; number < 32; number++) {
		sigaction(number, NULL, &action);
		printf(" %d%d", action.sa_handler != SIG_DFL, sigismember(&mask, number));
	}
	CHECK(wait(NULL) == -1 && errno == ECHILD);
}

/* The kernel refuses both to a process that has a second thread. */
static void namespaces(void)
{
	int mounts;

	mark();
	CHECK(unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0);
	mounts = open("/proc/self/ns/mnt", O_RDONLY);
	CHECK(setns(mounts, CLONE_NEWNS) == 0);
	mark();
}

static int mark_often(void *unused)
{
	(void)unused;
	for (int i = 0; i < 1000; i++)
		mark();
	return 0;
}

static void children_without_handlers(void)
{
	static char stack[1 << 16];
	pid_t children[3];

	mark();
	if (!(children[0] = _Fork()))
		_exit(mark_often(NULL));
	if (!(children[1] = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)))
		_exit(mark_often(NULL));
	children[2] = clone(mark_often, stack + sizeof(stack), SIGCHLD, NULL);
	mark_often(NULL);
	for (size_t i = 0; i < COUNT(children); i++)
		reap(children[i]);
}

static void cleared_environment(void)
{
	char *arguments[] = { program_invocation_name, "once", NULL };
	char *nothing[] = { NULL };
	char command[4096];
	pid_t child;

	snprintf(command, sizeof(command), "'%s' once", arguments[0]);
	clearenv();
	CHECK(posix_spawn(&child, arguments[0], NULL, NULL, arguments, nothing) == 0);
	reap(child);
	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): it is what is tested. */
	if (!(child = vfork()))
		_exit(execve(arguments[0], arguments, nothing));
	reap(child);
	CHECK(system(command) == 0);
	CHECK(pclose(popen(command, "r")) == 0);
	CHECK(!getenv("LD_PRELOAD"));
	execv(arguments[0], arguments);
}

#define STORM_SIGNALS 300

static volatile sig_atomic_t handled;
static sigjmp_buf outside;

static void count_signal(int number)
{
	int saved_errno = errno;

	lseek(-1, number, 0);
	/* Under strace a handler can outlast the timer's period, and then the loop never runs. */
	if (++handled == STORM_SIGNALS)
		signal(SIGALRM, SIG_IGN);
	errno = saved_errno;
}

static void jump_out(int number)
{
	count_signal(number);
	siglongjmp(outside, 1);
}

static void storm(void (*handler)(int number))
{
	static const struct itimerval often = { { 0, 100 }, { 0, 100 } };

	signal(SIGALRM, handler);
	if (!sigsetjmp(outside, 1))
		setitimer(ITIMER_REAL, &often, NULL);
	while (handled < STORM_SIGNALS)
		lseek(-1, 0, 0);
	printf("%d\n", handled);
	mark_often(NULL);
}

static void handler_returns(void)
{
	storm(count_signal);
}

static void handler_jumps(void)
{
	storm(jump_out);
}

static long resident_kib(void)
{
	FILE *status = fopen("/proc/self/statm", "r");
	long pages = 0;

	CHECK(status && fscanf(status, "%*d %ld", &pages) == 1);
	return pages * getpagesize() / 1024;
}

/* Prints by how many KiB the parent grows while it starts 50 children. */
static void large_environment(void)
{
	static char *variables[20001];
	char *arguments[] = { program_invocation_name, "once", NULL };
	long before = resident_kib();

	for (size_t i = 0; i < COUNT(variables) - 1; i++)
		variables[i] = "A=b";
	for (volatile int i = 0; i < 50; i++) {
		/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): under test. */
		pid_t child = vfork();

		if (!child)
			_exit(execve(arguments[0], arguments, variables));
		reap(child);
	}
	printf("%ld\n", resident_kib() - before);
}

static void locked_memory(void)
{
	mark();
	CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
	pthread_join(start_thread(mark_in_thread, NULL), NULL);
	printf("%ld\n", resident_kib());
}

static void *mark_often_in_thread(void *unused)
{
	for (int i = 0; i < 20; i++)
		mark_often(NULL);
	return unused;
}

static void busy_threads(void)
{
	pthread_t threads[4];

	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start_thread(mark_often_in_thread, NULL);
	for (size_t i = 0; i < COUNT(threads); i++)
		pthread_join(threads[i], NULL);
}

#define LATE_THREADS 1100

static pthread_barrier_t all_created;

static void wait_for_the_rest(int number)
{
	(void)number;
	/* NOLINTNEXTLINE(bugprone-signal-handler): the thread has yet to do anything else. */
	pthread_barrier_wait(&all_created);
}

/* A signal holds each thread up before its routine, as a creator of higher priority would. */
static void late_threads(void)
{
	static pthread_t threads[LATE_THREADS];
	pthread_attr_t attributes;
	sigset_t signals;

	pthread_barrier_init(&all_created, NULL, LATE_THREADS + 1);
	signal(SIGRTMIN, wait_for_the_rest);
	sigemptyset(&signals);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 1 << 17);
#if __GLIBC_PREREQ(2, 32)
	pthread_attr_setsigmask_np(&attributes, &signals);
#endif
	sigaddset(&signals, SIGRTMIN);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	for (int i = 0; i < LATE_THREADS; i++)
		CHECK(sigqueue(getpid(), SIGRTMIN, (union sigval){ 0 }) == 0);
	for (int i = 0; i < LATE_THREADS; i++)
		CHECK(pthread_create(&threads[i], &attributes, mark_in_thread, NULL) == 0);
	pthread_barrier_wait(&all_created);
	for (int i = 0; i < LATE_THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void *mark_and_open(void *unused)
{
	mark();
	CHECK(access("/", F_OK) == 0);
	return unused;
}

static void smallest_stack(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
	CHECK(pthread_create(&thread, &attributes, mark_and_open, NULL) == 0);
	pthread_join(thread, NULL);
}

/* A path that runs into a page that cannot be read, and one that ends just before it. */
static void page_edge(void)
{
	size_t page = getpagesize();
	char *start =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	mprotect(start + page, page, PROT_NONE);
	memcpy(start + page - 4, "/dev", 4);
	CHECK(access(start + page - 4, F_OK) == -1 && errno == EFAULT);
	start[page - 1] = '\0';
	CHECK(access(start + page - 4, F_OK) == -1 && errno == ENOENT);
}

SCENARIOS(SCENARIO(once), SCENARIO(errno_kept), SCENARIO(cancellation), SCENARIO(descriptors),
	  SCENARIO(footprint), SCENARIO(namespaces), SCENARIO(children_without_handlers),
	  SCENARIO(cleared_environment), SCENARIO(handler_returns), SCENARIO(handler_jumps),
	  SCENARIO(locked_memory), SCENARIO(busy_threads), SCENARIO(smallest_stack),
	  SCENARIO(page_edge), SCENARIO(free_semaphores), SCENARIO(large_environment),
	  SCENARIO(late_threads))
