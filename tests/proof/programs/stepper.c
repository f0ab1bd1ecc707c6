/*
 * Usage: stepper EMIT-LOG PATH INTERRUPTION
 * For each instruction of one tracepoint, forks a child, single-steps it to there, and has the
 * interruption happen. Prints how many children that took. It expects a buffer of 4 KiB.
 */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emit-log.h"

#define EXIT_CANNOT_STEP 77

/* The tracer makes no such system call, so it can mark the end of the tracepoint. */
#define END_MARK SYS_sched_yield

/* A text this long leaves no room for another event in a sub-buffer of 1 KiB. */
#define FILLING_TEXT 880
#define NUMBER_SIZE 40
#define SUB_BUFFERS 4

#ifndef SS_AUTODISARM
#define SS_AUTODISARM (1U << 31)
#endif

static struct series *own_series;
static sigjmp_buf jump_target;

/* ---- The paths through the tracer ---- */

static void emit_short(void)
{
	emit_number(&own_series);
}

static void emit_string(void)
{
	emit_text(&own_series, 20);
}

static void emit_oversized(void)
{
	emit_text(&own_series, LONGEST_TEXT);
}

static void warm_up(void)
{
	emit_string();
	emit_short();
}

static void fill_one_sub_buffer(void)
{
	emit_short();
	emit_text(&own_series, FILLING_TEXT - NUMBER_SIZE);
}

static void fill_two_laps(void)
{
	fill_one_sub_buffer();
	for (int i = 1; i < 2 * SUB_BUFFERS; i++)
		emit_text(&own_series, FILLING_TEXT);
}

static void *emit_and_notify(void *barrier)
{
	struct series *series = NULL;

	emit_number(&series);
	if (!barrier)
		return NULL;
	pthread_barrier_wait(barrier);
	for (;;)
		pause();
}

static void start_other_thread(void)
{
	static pthread_barrier_t barrier;
	pthread_t thread;

	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&thread, NULL, emit_and_notify, &barrier);
	pthread_barrier_wait(&barrier);
}

static void outlive_other_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, emit_and_notify, NULL);
	pthread_join(thread, NULL);
	/* The kernel knows the thread for a little longer. */
	usleep(200);
}

static void do_nothing(void)
{
}

static const struct path {
	const char *name;
	void (*prepare)(void);
	void (*emit)(void);
} paths[] = {
	{ "quick", warm_up, emit_short },
	{ "string", warm_up, emit_string },
	{ "loss", warm_up, emit_oversized },
	{ "switch", fill_one_sub_buffer, emit_short },
	{ "lap", fill_two_laps, emit_short },
	{ "new-thread", start_other_thread, emit_short },
	{ "heir", outlive_other_thread, emit_short },
	{ "new-process", do_nothing, emit_short },
};

/* ---- The interruptions ---- */

/* More than a sub-buffer holds, so that a ring which it wrongly shared would move on. */
static void emit_and_return(int signal_number)
{
	struct series *series = NULL;

	(void)signal_number;
	emit_number(&series);
	emit_text(&series, FILLING_TEXT / 2);
	emit_text(&series, FILLING_TEXT / 2);
	emit_number(&series);
}

static void emit_and_jump(int signal_number)
{
	struct series *series = NULL;

	(void)signal_number;
	emit_number(&series);
	siglongjmp(jump_target, 1);
}

static const struct interruption {
	const char *name;
	void (*handler)(int signal_number); /* or NULL, for SIGKILL */
	int action_flags;
	unsigned int stack_flags;
} interruptions[] = {
	{ "signal", emit_and_return, 0, 0 },
	{ "other-stack", emit_and_return, SA_ONSTACK, 0 },
	{ "disarmed-stack", emit_and_return, SA_ONSTACK, SS_AUTODISARM },
	{ "jump", emit_and_jump, 0, 0 },
	{ "kill", NULL, 0, 0 },
};

static _Noreturn void run_child(const struct path *path, const struct interruption *interruption)
{
	/* Above the tracepoint's frame, where a handler looks like a caller after a jump. */
	char other_stack[1 << 16];
	stack_t stack = { other_stack, (int)interruption->stack_flags, sizeof(other_stack) };
	struct sigaction action = { .sa_handler = interruption->handler,
				    .sa_flags = interruption->action_flags };

	if (interruption->action_flags && sigaltstack(&stack, NULL) < 0)
		err(EXIT_FAILURE, "sigaltstack");
	sigaction(SIGUSR1, &action, NULL);
	path->prepare();
	if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0)
		_exit(EXIT_CANNOT_STEP);
	if (sigsetjmp(jump_target, 1)) {
		own_series = NULL;
	} else {
		errno = EDOM;
		syscall(SYS_kill, getpid(), SIGSTOP);
		path->emit();
		if (errno != EDOM)
			errx(EXIT_FAILURE, "errno was changed");
		syscall(END_MARK);
	}
	warm_up();
	_exit(EXIT_SUCCESS);
}

/* ---- The parent ---- */

/* A count of system calls, which run at full speed, and of instructions after them. */
struct position {
	unsigned int calls;
	unsigned int steps;
};

static int wait_for_child(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) != child)
		err(EXIT_FAILURE, "waitpid");
	if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_CANNOT_STEP)
		errx(EXIT_CANNOT_STEP, "ptrace is not allowed");
	return status;
}

/* Returns the system call that the child has just made or entered, or else -1. */
static long resume(pid_t child, int request)
{
	if (ptrace(request, child, NULL, NULL) < 0 || WSTOPSIG(wait_for_child(child)) != SIGTRAP)
		errx(EXIT_FAILURE, "the child did not stop as it should");
#ifdef __x86_64__
	return ptrace(PTRACE_PEEKUSER, child, offsetof(struct user_regs_struct, orig_rax), NULL);
#else
	kill(child, SIGKILL);
	errx(EXIT_CANNOT_STEP, "it steps x86-64 only");
#endif
}

static bool blocks_signal(pid_t child)
{
	uint64_t mask = 0;

	ptrace(PTRACE_GETSIGMASK, child, sizeof(mask), &mask);
	return mask >> (SIGUSR1 - 1) & 1;
}

/* Steps the child to the position, and advances that. Returns false after the tracepoint. */
static bool step_to(pid_t child, struct position *position, bool can_be_blocked)
{
	long call = -1;

	for (unsigned int stops = 0; stops < 2 * position->calls; stops++) {
		if (resume(child, PTRACE_SYSCALL) == END_MARK)
			return false;
	}
	for (unsigned int steps = 0; steps < position->steps && call < 0; steps++)
		call = resume(child, PTRACE_SINGLESTEP);
	/* A signal that is blocked arrives at the same later point, wherever it was sent. */
	if (call >= 0 || (can_be_blocked && blocks_signal(child)))
		*position = (struct position){ position->calls + 1, 1 };
	else
		position->steps++;
	return call != END_MARK;
}

static bool try_position(const struct path *path, const struct interruption *interruption,
			 struct position *position)
{
	int signal_number = interruption->handler ? SIGUSR1 : SIGKILL;
	pid_t child = fork();
	bool has_more;
	int status;

	if (child == 0)
		run_child(path, interruption);
	wait_for_child(child);
	has_more = step_to(child, position, interruption->handler);
	tgkill(child, child, signal_number);
	if (interruption->handler)
		ptrace(PTRACE_DETACH, child, NULL, NULL);
	status = wait_for_child(child);
	if (status != (interruption->handler ? 0 : SIGKILL))
		errx(EXIT_FAILURE, "status %#x before step %u after system call %u", status,
		     position->steps, position->calls);
	return has_more;
}

/* A step is far cheaper when it wakes no other processor. */
static void pin_to_one_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

#define FIND(table, wanted)                                                  \
	({                                                                   \
		size_t i = 0;                                                \
		while (strcmp((table)[i].name, wanted) != 0)                 \
			if (++i == sizeof(table) / sizeof(*(table)))         \
				errx(EXIT_FAILURE, "%s is unknown", wanted); \
		&(table)[i];                                                 \
	})

int main(int argc, char **argv)
{
	const struct interruption *interruption;
	const struct path *path;
	struct position position = { 0 };
	unsigned int children = 1;

	if (argc != 4)
		errx(EXIT_FAILURE, "usage: stepper EMIT-LOG PATH INTERRUPTION");
	emit_log_open(argv[1]);
	path = FIND(paths, argv[2]);
	interruption = FIND(interruptions, argv[3]);
	pin_to_one_cpu();
	/* So that no child has to register the events. */
	warm_up();
	own_series = NULL;
	while (try_position(path, interruption, &position))
		children++;
	printf("%u\n", children);
	return 0;
}
