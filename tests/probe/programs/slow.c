/* A program that is slow for the reason that its argument names. Each reason dwarfs all else. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <lttctf/tracepoint.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SLOW_US 400000

static pthread_mutex_t stock_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t disk_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ready = PTHREAD_COND_INITIALIZER;
static atomic_int stage;
static int listener;
static long rounds;

static __attribute__((noinline)) void burn(void)
{
	struct timespec start, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do {
		for (volatile int i = 0; i < 1000000; i++)
			continue;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while ((now.tv_sec - start.tv_sec) * 1000000 + (now.tv_nsec - start.tv_nsec) / 1000 <
		 SLOW_US);
}

static void nap(void)
{
	usleep(SLOW_US); /* @nap */
}

static void await_stage(int wanted)
{
	while (stage < wanted)
		syscall(SYS_sched_yield);
}

static pthread_t start(void *(*routine)(void *), const char *name)
{
	pthread_t thread;

	pthread_create(&thread, NULL, routine, (void *)name);
	return thread;
}

/* glibc sets the word of a mutex to 2 once somebody waits for it. */
static void await_waiter(pthread_mutex_t *mutex)
{
	while (__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) != 2)
		syscall(SYS_sched_yield);
}

static void *hold_disk(void *name)
{
	prctl(PR_SET_NAME, name);
	pthread_mutex_lock(&disk_lock);
	stage = 1;
	await_waiter(&disk_lock);
	await_waiter(&stock_lock);
	nap();
	pthread_mutex_unlock(&disk_lock);
	return NULL;
}

static void *hold_stock(void *name)
{
	prctl(PR_SET_NAME, name);
	await_stage(1);
	pthread_mutex_lock(&stock_lock);
	stage = 2;
	pthread_mutex_lock(&disk_lock);
	pthread_mutex_unlock(&disk_lock);
	pthread_mutex_unlock(&stock_lock);
	return NULL;
}

static void order(int id, void (*work)(void))
{
	TRACEPOINT_SPAN(shop, order, id);
	if (work)
		work();
}

static void reserve(void)
{
	pthread_mutex_lock(&stock_lock); /* @reserve */
	pthread_mutex_unlock(&stock_lock);
}

static void locks(void)
{
	order(1, NULL);
	start(hold_disk, "disk");
	start(hold_stock, "stock");
	await_stage(2);
	order(2, reserve);
	order(3, NULL);
}

static void *idle_in_pool(void *name)
{
	prctl(PR_SET_NAME, name);
	pthread_mutex_lock(&disk_lock);
	for (;;)
		pthread_cond_wait(&ready, &disk_lock);
	return NULL;
}

static void *tick(void *name)
{
	prctl(PR_SET_NAME, name);
	for (;;)
		usleep(50000);
	return NULL;
}

static void *compute(void *name)
{
	prctl(PR_SET_NAME, name);
	burn();
	stage = 1;
	return NULL;
}

/* Only one thread works, and the main thread is not that one. */
static void idlers(void)
{
	for (int i = 0; i < 4; i++)
		start(idle_in_pool, "pool");
	start(tick, "timer");
	start(compute, "worker");
	while (!stage)
		usleep(100000);
}

static void *nap_and_signal(void *name)
{
	prctl(PR_SET_NAME, name);
	pthread_mutex_lock(&stock_lock);
	pthread_mutex_unlock(&stock_lock);
	nap();
	pthread_mutex_lock(&stock_lock);
	stage = 1;
	pthread_cond_signal(&ready);
	pthread_mutex_unlock(&stock_lock);
	return NULL;
}

static void condition(void)
{
	pthread_mutex_lock(&stock_lock);
	start(nap_and_signal, "producer");
	while (!stage)
		pthread_cond_wait(&ready, &stock_lock);
}

static void *end_early(void *name)
{
	prctl(PR_SET_NAME, name);
	nap();
	return NULL;
}

static void *end_last(void *name)
{
	prctl(PR_SET_NAME, name);
	stage = 1;
	while (stage < 2)
		usleep(10000);
	return NULL;
}

/* The first join lasts longer, but it is the other thread that decides when the program ends. */
static void joins(void)
{
	pthread_t last = start(end_last, "last");

	await_stage(1);
	pthread_join(start(end_early, "early"), NULL);
	stage = 2;
	pthread_join(last, NULL);
}

static void *lock_backwards(void *name)
{
	prctl(PR_SET_NAME, name);
	pthread_mutex_lock(&disk_lock);
	stage = 1;
	pthread_mutex_lock(&stock_lock); /* @backwards */
	return NULL;
}

static void *announce_deadlock(void *name)
{
	prctl(PR_SET_NAME, name);
	await_waiter(&disk_lock);
	await_waiter(&stock_lock);
	close(creat("stuck", 0600));
	if (rounds) {
		nap();
		_exit(0);
	}
	return NULL;
}

static void deadlock(void)
{
	pthread_mutex_lock(&stock_lock);
	start(lock_backwards, "backwards");
	start(announce_deadlock, "herald");
	await_stage(1);
	pthread_mutex_lock(&disk_lock); /* @forwards */
}

static void *serve(void *name)
{
	int client = accept(listener, NULL, NULL);
	struct epoll_event event = { .events = EPOLLIN };
	int set = epoll_create1(0);
	char request;

	prctl(PR_SET_NAME, name);
	epoll_ctl(set, EPOLL_CTL_ADD, client, &event);
	while (epoll_wait(set, &event, 1, -1) > 0 && read(client, &request, 1) > 0) {
		if (request == 's' && rounds)
			epoll_wait(epoll_create1(0), &event, 1, SLOW_US / 1000); /* @row */
		else if (request == 's')
			nap();
		send(client, &request, 1, 0);
	}
	return NULL;
}

/* One request in five is slow. With a number, it waits as PostgreSQL does for a row. */
static void requests(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	struct pollfd server = { socket(AF_INET, SOCK_STREAM, 0), .events = POLLIN };
	socklen_t size = sizeof(address);
	char reply;

	listener = socket(AF_INET, SOCK_STREAM, 0);
	if (bind(listener, (void *)&address, size) || listen(listener, 1) ||
	    getsockname(listener, (void *)&address, &size))
		exit(1);
	start(serve, "server");
	if (connect(server.fd, (void *)&address, size))
		exit(1);
	for (const char *request = "ffsff"; *request; request++) {
		send(server.fd, request, 1, 0);
		poll(&server, 1, -1);
		recv(server.fd, &reply, 1, 0);
	}
}

static void file_lock(void)
{
	int fd = creat("guard", 0600);

	flock(fd, LOCK_EX);
	if (!fork()) {
		nap();
		_exit(0);
	}
	close(fd);
	flock(open("guard", O_RDONLY), LOCK_EX);
}

static void *take_turns(void *name)
{
	prctl(PR_SET_NAME, name);
	for (long i = 0; i < rounds; i += 8) {
		pthread_mutex_lock(&disk_lock);
		for (int call = 0; call < 8; call++)
			close(-1);
		pthread_mutex_unlock(&disk_lock);
	}
	return NULL;
}

static void nap_and_churn(void)
{
	pthread_t threads[4];

	nap();
	for (int i = 0; i < 4; i++)
		threads[i] = start(take_turns, "churn");
	take_turns("slow");
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

/* The cause is long past when the span ends. */
static void long_span(void)
{
	order(1, nap_and_churn);
}

static void in_kernel(void)
{
	static char bytes[1 << 20];
	int fd = open("/dev/zero", O_RDONLY);

	while (clock() < SLOW_US)
		syscall(SYS_read, fd, bytes, sizeof(bytes));
}

static void *contend(void *name)
{
	prctl(PR_SET_NAME, name);
	pthread_mutex_lock(&stock_lock);
	pthread_mutex_unlock(&stock_lock);
	return NULL;
}

/* It takes a lock before it is traced, and lets another thread wait for that afterwards. */
static void held_before(void)
{
	pthread_t waiter;

	pthread_mutex_lock(&stock_lock);
	close(creat("ready", 0600));
	while (access("go", F_OK))
		usleep(10000);
	waiter = start(contend, "waiter");
	await_waiter(&stock_lock);
	nap();
	pthread_mutex_unlock(&stock_lock);
	pthread_join(waiter, NULL);
}

static void burn_until_told(void)
{
	close(creat("ready", 0600));
	while (access("go", F_OK)) {
		for (volatile int i = 0; i < 1000000; i++)
			continue;
	}
}

static void gated(void)
{
	alarm(60);
	order(1, burn_until_told);
}

static void burn_in_span(void)
{
	order(1, NULL);
	order(2, burn);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} ways[] = {
		{ "locks", locks },	 { "idlers", idlers },	     { "condition", condition },
		{ "joins", joins },	 { "deadlock", deadlock },   { "requests", requests },
		{ "nap", nap },		 { "file-lock", file_lock }, { "long-span", long_span },
		{ "kernel", in_kernel }, { "burn", burn_in_span },   { "held", held_before },
		{ "gated", gated },
	};

	rounds = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	for (size_t i = 0; argc > 1 && i < sizeof(ways) / sizeof(*ways); i++) {
		if (strcmp(argv[1], ways[i].name) == 0) {
			ways[i].run();
			return 0;
		}
	}
	return 2;
}
