/*
 * Two fibres are in serve() at once. The first leaves it before a sleep of 200 ms, and the second
 * after. With the argument "switch", they switch by longjmp() once they have started. With
 * "local", the stacks are small, and each fibre makes a jump of its own while the other waits.
 */
#include <lttctf/tracepoint.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#define STACK_SIZE (256 << 10)

static ucontext_t contexts[3];
static jmp_buf buffers[3];
static int jumps;
static size_t stack_size = STACK_SIZE;

static __attribute__((noinline)) void switch_to(int from, int to)
{
	if (!jumps)
		swapcontext(&contexts[from], &contexts[to]);
	else if (!_setjmp(buffers[from]))
		_longjmp(buffers[to], 1);
}

static __attribute__((noinline)) void serve(int id)
{
	TRACEPOINT_SPAN(app, request, id);
	if (stack_size < STACK_SIZE && !_setjmp(buffers[id]))
		_longjmp(buffers[id], 1);
	switch_to(id, 0);
}

static __attribute__((no_instrument_function)) void run(int id)
{
	serve(id);
	if (jumps)
		_longjmp(buffers[0], 1);
}

static __attribute__((no_instrument_function)) void start(int id)
{
	static char stacks[3 * STACK_SIZE];

	getcontext(&contexts[id]);
	contexts[id].uc_stack =
		(stack_t){ .ss_sp = stacks + id * stack_size, .ss_size = stack_size };
	contexts[id].uc_link = &contexts[0];
	makecontext(&contexts[id], (void (*)(void))run, 1, id);
	if (!_setjmp(buffers[0]))
		swapcontext(&contexts[0], &contexts[id]);
}

int main(int argc, char **argv)
{
	jumps = argc > 1 && strcmp(argv[1], "switch") == 0;
	if (argc > 1 && !jumps)
		stack_size = 32 << 10;
	start(1);
	// NOLINTNEXTLINE(cert-env33-c): the test gives the command.
	if (getenv("LATE_START") && system(getenv("LATE_START")) != 0)
		return 1;
	start(2);
	switch_to(0, 1);
	usleep(200000);
	switch_to(0, 2);
	return 0;
}
