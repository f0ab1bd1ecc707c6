/* Threads that hang in known ways. It makes the file "ready" when each is about to block. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

pthread_mutex_t lock_a = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t lock_b = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t recursive, robust, inheriting, decoy;
pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
pthread_rwlock_t read_lock = PTHREAD_RWLOCK_INITIALIZER;
pthread_cond_t work = PTHREAD_COND_INITIALIZER;
pthread_barrier_t meeting;
sem_t slots;

static atomic_int unready = 1;
static atomic_int holding;
static struct timespec far_future;

static void ready(void)
{
	if (--unready == 0)
		close(creat("ready", 0666));
}

static pthread_t start(const char *name, void *(*function)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	unready++;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 256 << 10);
	if (pthread_create(&thread, &attributes, function, argument) != 0)
		exit(3);
	pthread_setname_np(thread, name);
	return thread;
}

/* Defines a thread that does its preparation and then makes the call. */
#define WAITER(name, preparation, call)   \
	static void *name(void *argument) \
	{                                 \
		preparation;              \
		ready();                  \
		call;                     \
		return argument;          \
	}

static void hold(pthread_mutex_t *mutex)
{
	pthread_mutex_lock(mutex);
	for (holding++; holding < 2;)
		usleep(100);
}

WAITER(a_then_b, hold(&lock_a), pthread_mutex_lock(&lock_b)) /* @a_then_b */
WAITER(b_then_a, hold(&lock_b), pthread_mutex_lock(&lock_a)) /* @b_then_a */
WAITER(b_then_a_timed, hold(&lock_b), pthread_mutex_timedlock(&lock_a, &far_future))
WAITER(lock, , pthread_mutex_lock(argument))
WAITER(lock_timed, , pthread_mutex_timedlock(argument, &far_future))
WAITER(read_table, , pthread_rwlock_rdlock(argument))
WAITER(write_table, , pthread_rwlock_wrlock(argument))
WAITER(await_work, pthread_mutex_lock(&lock_b), pthread_cond_wait(&work, &lock_b))
WAITER(await_slot, , sem_wait(&slots))
WAITER(meet, , pthread_barrier_wait(&meeting))
WAITER(print, , fputs("never", stderr))
WAITER(nap, , sleep(3600))
WAITER(receive, char byte, (void)!read((int)(long)argument, &byte, 1))
WAITER(accept_one, , accept((int)(long)argument, NULL, NULL))
WAITER(await_events, struct epoll_event event, epoll_wait((int)(long)argument, &event, 1, -1))
WAITER(poll_one, , poll(&(struct pollfd){ .fd = (int)(long)argument, .events = POLLIN }, 1, -1))
WAITER(lock_file, , flock(open("locked", O_RDONLY), LOCK_EX))
WAITER(await_child, , waitpid((pid_t)(long)argument, NULL, 0))
WAITER(await_decoy, , syscall(SYS_futex, &decoy, FUTEX_WAIT_PRIVATE, 2, NULL))

static void make_held(const char *name, pthread_mutex_t *mutex,
		      int (*set)(pthread_mutexattr_t *, int), int value)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	set(&attributes, value);
	pthread_mutex_init(mutex, &attributes);
	pthread_mutex_lock(mutex);
	start(name, lock, mutex);
}

static void wait_for_futexes(void)
{
	make_held("recursive", &recursive, pthread_mutexattr_settype, PTHREAD_MUTEX_RECURSIVE);
	make_held("robust", &robust, pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
	make_held("inheriting", &inheriting, pthread_mutexattr_setprotocol, PTHREAD_PRIO_INHERIT);
	pthread_mutex_lock(&lock_a);
	start("plain", lock, &lock_a);
	start("timed", lock_timed, &lock_a);
	pthread_rwlock_wrlock(&table_lock);
	start("reader", read_table, &table_lock);
	start("writer", write_table, &table_lock);
	pthread_rwlock_rdlock(&read_lock);
	start("after-reader", write_table, &read_lock);
	start("condition", await_work, NULL);
	sem_init(&slots, 0, 0);
	start("semaphore", await_slot, NULL);
	pthread_barrier_init(&meeting, NULL, 2);
	start("barrier", meet, NULL);
	flockfile(stderr);
	start("stdio", print, NULL);
	/* Every byte is as a contended mutex's, but it is the program's own futex. */
	decoy.__data.__lock = 2;
	decoy.__data.__owner = gettid();
	decoy.__data.__nusers = 1;
	start("decoy", await_decoy, NULL);
}

static long listen_at(struct sockaddr_in *address, const char *name)
{
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	*address = (struct sockaddr_in){ AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	if (bind(fd, (void *)address, sizeof(*address)) < 0 || listen(fd, 8) < 0)
		exit(3);
	getsockname(fd, (void *)address, &(socklen_t){ sizeof(*address) });
	printf("%s=127.0.0.1:%d\n", name, ntohs(address->sin_port));
	return fd;
}

/* Connects, and sends a request, which may get its answer. */
static long ask(int listener, const void *address, socklen_t size, int is_answered)
{
	int fd = socket(((const struct sockaddr *)address)->sa_family, SOCK_STREAM, 0);
	int accepted = connect(fd, address, size) == 0 ? accept(listener, NULL, NULL) : -1;
	char byte = 0;

	if (write(fd, &byte, 1) != 1 || read(accepted, &byte, 1) != 1 ||
	    (is_answered && (write(accepted, &byte, 1) != 1 || read(fd, &byte, 1) != 1)))
		exit(3);
	return fd;
}

static void start_loop(const char *name, int listener, int connection)
{
	long epoll = epoll_create1(0);

	epoll_ctl((int)epoll, EPOLL_CTL_ADD, listener, &(struct epoll_event){ .events = EPOLLIN });
	epoll_ctl((int)epoll, EPOLL_CTL_ADD, connection,
		  &(struct epoll_event){ .events = EPOLLIN });
	start(name, await_events, (void *)epoll);
}

/* It holds a file lock and the end of a pipe, and ends with its parent. */
static long start_child(int ends[2])
{
	pid_t pid = pipe(ends) == 0 ? fork() : -1;

	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		flock(creat("locked", 0666), LOCK_EX);
		(void)!write(ends[1], "", 1);
		pause();
	}
	close(ends[1]);
	(void)!read(ends[0], &(char){ 0 }, 1);
	return pid;
}

static void wait_for_descriptors(void)
{
	struct sockaddr_un local = { AF_UNIX, "socket" };
	struct sockaddr_in front, back;
	int ends[2];
	long child = start_child(ends);
	long front_fd = listen_at(&front, "front");
	int back_fd = (int)listen_at(&back, "back");
	int local_fd = socket(AF_UNIX, SOCK_STREAM, 0);

	printf("child=%ld\n", child);
	fflush(stdout);
	if (bind(local_fd, (void *)&local, sizeof(local)) < 0 || listen(local_fd, 1) < 0 ||
	    mkfifo("fifo", 0666) < 0)
		exit(3);
	start("pipe", receive, (void *)(long)ends[0]);
	start("fifo", receive, (void *)(long)open("fifo", O_RDWR));
	start("flock", lock_file, NULL);
	start("parent", await_child, (void *)child);
	start("accept", accept_one, (void *)front_fd);
	start("tcp", receive, (void *)ask(back_fd, &back, sizeof(back), 0));
	start("poll", poll_one, (void *)ask(back_fd, &back, sizeof(back), 0));
	start("unix", receive, (void *)ask(local_fd, &local, sizeof(local), 0));
	start_loop("proxy", (int)front_fd, (int)ask(back_fd, &back, sizeof(back), 0));
	start_loop("idle", (int)front_fd, (int)ask(back_fd, &back, sizeof(back), 1));
}

static long thread_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

static void *spin(void *limit)
{
	ready();
	while (thread_time() < (long)limit) {
		for (volatile int i = 0; i < 100000; i++)
			continue;
	}
	return NULL;
}

/* One of its two waits is 9 times as long as the other. Its last lets a poll see all its time. */
static void *work_and_wait(void *unused)
{
	struct rusage usage;

	for (long i = 1; i <= 500; i++) {
		spin((void *)(i * 600000));
		nanosleep(&(struct timespec){ .tv_nsec = 1800000 }, NULL);
		select(0, NULL, NULL, NULL, &(struct timeval){ .tv_usec = 150 });
	}
	getrusage(RUSAGE_THREAD, &usage);
	printf("%ld\n", (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000L +
				(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000L);
	poll(NULL, 0, 200);
	return unused;
}

static void *exit_with_lock(void *unused)
{
	pthread_mutex_lock(&lock_a);
	return unused;
}

int main(int argc, char **argv)
{
	const char *mode = argv[1];
	pthread_t awaited = 0;

	/* Under Yama, only this lets a process that is not its ancestor look. */
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	far_future.tv_sec = time(NULL) + 3600;
	if (strcmp(mode, "deadlock") == 0 || strcmp(mode, "timed") == 0) {
		awaited = start("first", a_then_b, NULL);
		start("second", *mode == 't' ? b_then_a_timed : b_then_a, NULL);
	} else if (strcmp(mode, "join") == 0) {
		pthread_mutex_lock(&lock_a);
		awaited = start("joined", lock, &lock_a);
	} else if (strcmp(mode, "self") == 0) {
		pthread_mutex_lock(&lock_a);
		lock(&lock_a);
	} else if (strcmp(mode, "abandoned") == 0) {
		pthread_create(&awaited, NULL, exit_with_lock, NULL);
		pthread_join(awaited, NULL);
		lock(&lock_a);
	} else if (strcmp(mode, "futexes") == 0) {
		wait_for_futexes();
	} else if (strcmp(mode, "descriptors") == 0) {
		wait_for_descriptors();
	} else if (strcmp(mode, "crowd") == 0) {
		for (long i = argc > 2 ? strtol(argv[2], NULL, 10) : 0; i > 0; i--)
			start("idler", nap, NULL);
	} else if (strcmp(mode, "spin") == 0) {
		start("spinner", spin, (void *)100000000000L);
	} else if (strcmp(mode, "work") == 0) {
		return pthread_join(start("worker", work_and_wait, NULL), NULL);
	}
	ready();
	if (argc > 2 && strcmp(argv[2], "leaderless") == 0)
		pthread_exit(NULL);
	if (awaited)
		pthread_join(awaited, NULL);
	return pause();
}
