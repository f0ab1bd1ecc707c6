/* Usage: lost SCENARIO. Loses some blocks, and keeps others in each place that can hold a pointer.
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* NOLINTBEGIN(*.Malloc,*.DeadStores): leaking is its job */

#define NOINLINE __attribute__((noinline))
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

struct node {
	char before[32];
	struct node *next;
	char after[24];
};

static void *volatile kept[16];
static __thread void *volatile in_tls;
static pthread_barrier_t barrier;

static NOINLINE void lose(size_t size)
{
	void *block = calloc(1, size);

	KEEP(block);
}

/* Unlike valgrind, a scan cannot tell a stale word in a frame that is in use. */
static NOINLINE void clear_stack(void)
{
	char below[16384] = "";

	KEEP(below);
}

static NOINLINE struct node *make_list(int length, size_t size)
{
	struct node *first = NULL;

	while (length--) {
		struct node *node = calloc(1, size);

		node->next = first;
		first = node;
	}
	KEEP(first);
	return first;
}

static NOINLINE void lose_cycle(void)
{
	struct node *first = make_list(3, 300);

	first->next->next->next = first;
	KEEP(first);
}

static NOINLINE void keep_inside(void)
{
	uint64_t *counted = calloc(1, 8 + 6 * 20);

	kept[1] = (char *)make_list(2, 500) + 100;
	*counted = 6;
	kept[2] = counted + 1;
}

static void kinds(void)
{
	void **mapping =
		mmap(NULL, 1 << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	lose(100);
	make_list(4, 200);
	lose_cycle();
	kept[0] = make_list(5, 400);
	keep_inside();
	in_tls = calloc(1, 600);
	mapping[100000] = calloc(1, 700);
	/* The allocator's own pointer to the next chunk is inside this one. */
	lose(24);
}

static void large(void)
{
	void **table = calloc(1, 3 << 20);

	table[300000] = calloc(1, 100);
	kept[0] = table;
	kept[1] = memalign(4096, 1 << 20);
	kept[2] = realloc(memalign(256, 1 << 20), 2 << 20);
	KEEP(memalign(1 << 16, 5 << 20));
	lose(7 << 20);
}

/* Freed chunks go to the thread's cache, then to a fast bin, and keep most of their contents. */
static void stale(void)
{
	enum { COUNT = 12 };

	for (int i = 0; i < COUNT; i++) {
		struct node *node = calloc(1, sizeof(*node));

		node->next = calloc(1, 1000);
		kept[i] = node;
	}
	for (int i = 0; i < COUNT; i++)
		free(kept[i]);
}

/* The block that takes the place of the freed one is never written. */
static void reused(void)
{
	struct node *node = malloc(sizeof(*node));

	node->next = calloc(1, 1000);
	KEEP(node);
	free(node);
	kept[0] = malloc(sizeof(*node));
}

static void *lose_and_end(void *unused)
{
	void *volatile local = calloc(1, 100);

	KEEP(local);
	in_tls = calloc(1, 200);
	return unused;
}

static void *hold_and_wait(void *is_busy)
{
	void *volatile on_stack = calloc(1, 300);
	void *in_register = calloc(1, 400);
	int epoll = epoll_create1(0);

	in_tls = calloc(1, 500);
	lose(600);
	clear_stack();
	pthread_barrier_wait(&barrier);
	for (;;) {
		KEEP(in_register);
		if (!is_busy && epoll_wait(epoll, &(struct epoll_event){ 0 }, 1, -1) < 0)
			abort();
	}
	return on_stack;
}

static void threads(void)
{
	pthread_t thread;

	pthread_barrier_init(&barrier, NULL, 3);
	pthread_create(&thread, NULL, hold_and_wait, NULL);
	pthread_create(&thread, NULL, hold_and_wait, &thread);
	pthread_create(&thread, NULL, lose_and_end, NULL);
	pthread_join(thread, NULL);
	pthread_barrier_wait(&barrier);
}

static void *return_block(void *argument)
{
	KEEP(argument);
	return calloc(1, 200);
}

static bool is_alone(void)
{
	struct stat tasks;

	return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3;
}

/* Only the thread that nobody has joined or detached still has its argument and its result. */
static void ended(void)
{
	pthread_t started[3];

	for (int i = 0; i < 3; i++)
		pthread_create(&started[i], NULL, return_block, calloc(1, 100));
	pthread_join(started[0], NULL);
	pthread_detach(started[1]);
	while (!is_alone())
		usleep(1000);
}

static void *fill_arena(void *unused)
{
	kept[0] = make_list(1500, 100000);
	make_list(10, 90000);
	return unused;
}

static void arena(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, fill_arena, NULL);
	pthread_join(thread, NULL);
}

static void exits(void)
{
	static void (*volatile leave)(int) = exit;
	void *held = calloc(1, 100);

	lose(200);
	leave(0);
	KEEP(held);
}

/* Only a block from before the fork points to one of the child's. */
static void forks(void)
{
	struct node *older = make_list(1, 100);

	kept[0] = older;
	if (fork() == 0) {
		older->next = calloc(1, 200);
		lose(300);
		_exit(0);
	}
	wait(NULL);
}

static void own_break(void)
{
	void **own;

	lose(100);
	own = sbrk(4096);
	*own = calloc(1, 200);
	kept[0] = make_list(10, 100000);
}

/* Two pages of its own begin as a chunk with a mapping to itself does. */
static void lookalike(void)
{
	uintptr_t(*pages)[4096 / sizeof(uintptr_t)] =
		mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	pages[0][1] = -(uintptr_t)65536 + 2;
	pages[16][1] = 65536 + 2;
	pages[16][5] = (uintptr_t)calloc(1, 100);
	lose(1 << 20);
}

/* It prints how many MiB of 120 the kernel had to give it. */
static void untouched(void)
{
	struct rusage before, after;

	getrusage(RUSAGE_SELF, &before);
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	for (int i = 0; i < 2000; i++)
		kept[0] = malloc(60 << 10);
	getrusage(RUSAGE_SELF, &after);
	printf("%ld\n", (after.ru_maxrss - before.ru_maxrss) >> 10);
}

#ifdef __x86_64__
static volatile uintptr_t inverted[2];
static volatile int is_holding;

static void *hold_in_registers(void *unused)
{
	__asm__ volatile("mov %1, %%rax; not %%rax; movq %%rax, %%xmm9;"
			 "mov %2, %%rax; not %%rax; sub $16, %%rax; movl $1, %0; 0: jmp 0b"
			 : "=m"(is_holding)
			 : "m"(inverted[0]), "m"(inverted[1])
			 : "rax", "xmm9");
	return unused;
}

/* As memmove() and realloc() do, a thread has a block in a vector, and another by its header. */
static void halfway(void)
{
	pthread_t thread;

	inverted[0] = ~(uintptr_t)calloc(1, 112);
	inverted[1] = ~(uintptr_t)calloc(1, 1 << 20);
	lose(300);
	pthread_create(&thread, NULL, hold_in_registers, NULL);
	while (!is_holding)
		usleep(1000);
	clear_stack();
}
#else
#define halfway abort
#endif

static void *tell_of_pause(void *unused)
{
	struct rusage first, now;

	getrusage(RUSAGE_THREAD, &first);
	kept[1] = &barrier;
	while (getrusage(RUSAGE_THREAD, &now) == 0 && now.ru_nvcsw == first.ru_nvcsw)
		continue;
	syscall(SYS_exit_group, 9);
	return unused;
}

static ssize_t write_slowly(void *cookie, const char *text, size_t size)
{
	struct timespec first, now;

	(void)cookie;
	(void)text;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &first);
	do
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	while ((now.tv_sec - first.tv_sec) * 1000000000 + now.tv_nsec - first.tv_nsec < 10000000);
	return (ssize_t)size;
}

/* The status is 9 if its thread runs on after a pause, as exit() flushes the streams. */
static void outlived(void)
{
	pthread_t thread;

	fputs("x", fopencookie(NULL, "w", (cookie_io_functions_t){ .write = write_slowly }));
	pthread_create(&thread, NULL, tell_of_pause, NULL);
	while (!kept[1])
		usleep(1000);
}

static void killed(void)
{
	lose(100);
	raise(SIGKILL);
}

static void confined(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	lose(100);
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, code });
}

/* For each byte of input it loses a block, and hangs one on a block from before. */
static void serves(void)
{
	struct node *last = make_list(1, 100);
	pthread_t thread;

	kept[0] = last;
	kept[1] = memset(malloc(64 << 20), 1, 64 << 20);
	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&thread, NULL, hold_and_wait, NULL);
	pthread_barrier_wait(&barrier);
	for (char byte;
	     write(STDOUT_FILENO, "ready\n", 6) > 0 && read(STDIN_FILENO, &byte, 1) > 0;) {
		lose(1000);
		last = last->next = make_list(1, 2000);
		clear_stack();
	}
}

/* It prints the sums by its own account of a random graph of blocks: lost, and reachable. */
static void random_graph(void)
{
	enum { COUNT = 3000, LINKS = 2 };
	static uintptr_t hidden[COUNT];
	static int links[COUNT][LINKS], sizes[COUNT], queue[COUNT];
	static char is_reached[COUNT];
	long sums[2] = { 0 };
	int queued = 0;

	srand((unsigned int)strtoul(getenv("SEED") ?: "1", NULL, 10));
	for (int i = 0; i < 3 * COUNT; i++) {
		int size = 16 + rand() % (rand() % 500 ? rand() % 4 ? 120 : 3000 : 400000);
		int at = i < COUNT ? i : rand() % COUNT;

		if (i >= COUNT)
			free((void *)~hidden[at]);
		hidden[at] =
			~(uintptr_t)memset(rand() % 9 ? malloc(size) : memalign(64, size), 0, size);
		sizes[at] = size;
	}
	for (int i = 0; i < COUNT * LINKS; i++) {
		int to = links[i / LINKS][i % LINKS] = rand() % 3 ? rand() % COUNT : i / LINKS;

		((uintptr_t *)~hidden[i / LINKS])[i % LINKS] = ~hidden[to];
	}
	for (; queued < 16; is_reached[queued++] = 1) {
		kept[queued] = (void *)~hidden[queued];
		queue[queued] = queued;
	}
	for (int i = 0; i < queued * LINKS; i++) {
		int to = links[queue[i / LINKS]][i % LINKS];

		if (!is_reached[to])
			is_reached[queue[queued++] = to] = 1;
	}
	for (int i = 0; i < COUNT; i++)
		sums[(int)is_reached[i]] += sizes[i];
	printf("%ld %ld\n", sums[0], sums[1]);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {
		{ "kinds", kinds },	    { "large", large },		{ "stale", stale },
		{ "reused", reused },	    { "threads", threads },	{ "arena", arena },
		{ "exits", exits },	    { "forks", forks },		{ "break", own_break },
		{ "killed", killed },	    { "confined", confined },	{ "ended", ended },
		{ "serves", serves },	    { "random", random_graph }, { "lookalike", lookalike },
		{ "untouched", untouched }, { "halfway", halfway },	{ "outlived", outlived },
	};

	if (argc > 1 && strcmp(argv[1], "nothing-lost") == 0)
		kept[0] = calloc(1, 100);
	for (size_t i = 0; argc > 1 && i < sizeof(scenarios) / sizeof(*scenarios); i++) {
		if (strcmp(argv[1], scenarios[i].name) == 0)
			scenarios[i].run();
	}
	return 0;
}

/* NOLINTEND(*.Malloc,*.DeadStores) */
