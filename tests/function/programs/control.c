/* Calls that do not simply return to where they came from. */
#include <execinfo.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "cases.h"

static volatile int sink;

KEPT static int leaf(int value)
{
	return value + 1;
}

KEPT static int tail_inner(int value)
{
	return leaf(value * 2);
}

KEPT static int tail_outer(int value)
{
	return tail_inner(value + 10);
}

static void case_tail(void)
{
	printf("%d\n", tail_outer(1));
}

static int pong(int left);

KEPT static int ping(int left)
{
	return left ? pong(left - 1) : 7;
}

KEPT static int pong(int left)
{
	return left ? ping(left - 1) : 8;
}

static void case_endless_tail(void)
{
	printf("%d\n", ping(19999));
}

static jmp_buf back;

KEPT static void jump_from(int depth)
{
	if (depth)
		jump_from(depth - 1);
	else if (!sink)
		longjmp(back, 1);
	sink = 1;
}

KEPT static int try_jump(void)
{
	if (!setjmp(back))
		jump_from(2);
	return leaf(0);
}

static void case_longjmp(void)
{
	for (int i = 0; i < 100; i++)
		printf("%d", try_jump());
}

static void clean_up(const char **text)
{
	puts(*text);
}

KEPT static void wait_for_ever(void)
{
	const char *text __attribute__((cleanup(clean_up), unused)) = "inner";

	while (!sink)
		pause();
}

KEPT static void *cancelled(void *unused)
{
	const char *text __attribute__((cleanup(clean_up), unused)) = "outer";

	wait_for_ever();
	return unused;
}

static void case_cancel(void)
{
	pthread_t thread;
	void *result;

	pthread_create(&thread, NULL, cancelled, NULL);
	pthread_cancel(thread);
	pthread_join(thread, &result);
	printf("%d\n", result == PTHREAD_CANCELED);
}

#define FIBRES 3
static ucontext_t scheduler, fibres[FIBRES];
static char stacks[FIBRES][1 << 16];

KEPT static int yield(int number)
{
	swapcontext(&fibres[number], &scheduler);
	return number;
}

KEPT static void fibre(int number)
{
	for (int i = 0; i < 2; i++)
		printf("%d", yield(number));
}

KEPT static void *run_round(void *unused)
{
	for (int i = 0; i < FIBRES; i++)
		swapcontext(&scheduler, &fibres[i]);
	return unused;
}

static void make_fibres(void)
{
	for (int i = 0; i < FIBRES; i++) {
		getcontext(&fibres[i]);
		fibres[i].uc_stack = (stack_t){ .ss_sp = stacks[i], .ss_size = sizeof(stacks[i]) };
		fibres[i].uc_link = &scheduler;
		makecontext(&fibres[i], (void (*)(void))fibre, 1, i);
	}
}

static void case_fibres(void)
{
	make_fibres();
	for (int round = 0; round < 3; round++)
		run_round(NULL);
}

static void *run_round_and_stay(void *barrier)
{
	run_round(NULL);
	pthread_barrier_wait(barrier);
	pthread_barrier_wait(barrier);
	leaf(0);
	return NULL;
}

static void case_moving_fibres(void)
{
	pthread_barrier_t barrier;
	pthread_t thread;

	make_fibres();
	pthread_barrier_init(&barrier, NULL, 2);
	run_round(NULL);
	pthread_create(&thread, NULL, run_round_and_stay, &barrier);
	pthread_barrier_wait(&barrier);
	run_round(NULL);
	pthread_barrier_wait(&barrier);
	pthread_join(thread, NULL);
}

/* As greenlet does. The calls on the copy return a second time. */
static void case_copied_stack(void)
{
	static char copy[sizeof(stacks[0])];
	ucontext_t context;

	make_fibres();
	swapcontext(&scheduler, &fibres[0]);
	memcpy(copy, stacks[0], sizeof(copy));
	context = fibres[0];
	for (int i = 0; i < 2; i++) {
		swapcontext(&scheduler, &fibres[0]);
		swapcontext(&scheduler, &fibres[0]);
		memcpy(stacks[0], copy, sizeof(copy));
		fibres[0] = context;
	}
}

KEPT static void print_frames(int depth, int size)
{
	void *frames[200];

	if (depth) {
		print_frames(depth - 1, size);
	} else {
		int count = backtrace(frames, size);

		/* The rest are libc's, which moves from run to run. */
		for (int i = 0; i < count && i < 70; i++)
			printf("%td ", (char *)frames[i] - (char *)print_frames);
		printf("of %d\n", count);
	}
	sink = 0;
}

static void case_backtrace(void)
{
	print_frames(70, 5);
	print_frames(70, 200);
}

static volatile sig_atomic_t ticks;

KEPT static void on_tick(int number)
{
	(void)number;
	ticks = leaf(ticks);
}

/* Prints how often leaf() was called. */
static void case_signals(void)
{
	const struct itimerval often = { { 0, 200 }, { 0, 200 } };
	sigset_t all;
	int calls = 0;

	signal(SIGALRM, on_tick);
	setitimer(ITIMER_REAL, &often, NULL);
	while (ticks < 20 && calls < 100000)
		calls = leaf(calls);
	while (!ticks)
		pause();
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	printf("%d\n", calls + ticks);
}

KEPT static pid_t make_child(void)
{
	pid_t child = fork();

	return leaf(child) - 1;
}

KEPT static int run_true(void)
{
	int status;

	if (!vfork()) /* NOLINT(*.vfork): it is what is tested */
		_exit(leaf(4)); /* NOLINT(*.Vfork): so is this */
	wait(&status);
	return WEXITSTATUS(status);
}

static void case_children(void)
{
	int status;

	if (!make_child())
		exit(leaf(2));
	wait(&status);
	printf("%d %d\n", WEXITSTATUS(status), run_true());
}

KEPT static long descend(long depth)
{
	long result = depth ? descend(depth - 1) : 0;

	sink = 0;
	return result + depth;
}

/* Nearly all of the stack is used, so a call may take no more of it than untraced. */
static void *descend_far(void *unused)
{
	printf("%ld\n", descend(60000));
	return unused;
}

static void case_deep(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 1 << 20);
	pthread_create(&thread, &attributes, descend_far, NULL);
	pthread_join(thread, NULL);
}

KEPT static char *who_calls(void)
{
	return __builtin_return_address(0);
}

KEPT static char *hands_over(int value)
{
	sink = value;
	return who_calls();
}

static void case_return_address(void)
{
	printf("%td ", who_calls() - (char *)who_calls);
	printf("%td %d\n", hands_over(0) - (char *)who_calls, leaf(0));
}

/* As V8's code does, it has no unwinding rules, and notes where its call's return address is. */
int inspects(int (*function)(void));
extern char inspects_goes_on[];
__attribute__((used)) static char **volatile noted_stack;
__asm__(".text\n"
	"inspects: push %rax; mov %rsp, noted_stack(%rip); call *%rdi\n"
	"inspects_goes_on: pop %rcx; ret");

KEPT static int inspected(void)
{
	return noted_stack && noted_stack[-1] == inspects_goes_on;
}

static void case_inspecting_caller(void)
{
	printf("%d ", inspected());
	printf("%d ", inspects(inspected));
	printf("%d\n", inspects(inspected));
}

KEPT __attribute__((no_stack_protector)) static int without_libc(void *unused)
{
	(void)unused;
	return leaf(4);
}

static void case_foreign_threads(void)
{
	int status;

	for (int i = 0; i < 2; i++) {
		clone(without_libc, stacks[i + 1], CLONE_VM | SIGCHLD | (i ? CLONE_SETTLS : 0),
		      NULL, NULL, NULL);
		wait(&status);
		printf("%d ", status);
	}
	fflush(stdout);
	case_children();
}

KEPT static void allocate(void)
{
	static void *volatile block;

	block = malloc(4321);
	free(block);
	sink = 0;
}

KEPT static void spin(void)
{
	while (clock() < CLOCKS_PER_SEC / 2) {
		for (int i = 0; i < 1000000; i++)
			sink = 0;
	}
}

KEPT static void work(void (*what)(void))
{
	what();
	sink = 0;
}

static void case_allocate(void)
{
	work(allocate);
}

static void case_spin(void)
{
	work(spin);
}

int main(int argc, char **argv)
{
	(void)argc;
	CASE(tail)
	CASE(endless_tail)
	CASE(longjmp)
	CASE(cancel)
	CASE(fibres)
	CASE(moving_fibres)
	CASE(copied_stack)
	CASE(backtrace)
	CASE(signals)
	CASE(children)
	CASE(deep)
	CASE(return_address)
	CASE(inspecting_caller)
	CASE(foreign_threads)
	CASE(allocate)
	CASE(spin)
	return 2;
}
