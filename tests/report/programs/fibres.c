/*
 * Two fibres are in serve() at once. The first leaves it before a sleep of 200 ms, and the second
 * after. With an argument, they switch by longjmp() once they have started.
 */
#include <lttctf/tracepoint.h>
#include <setjmp.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

#define STACK_SIZE (256 << 10)

static ucontext_t contexts[3];
static jmp_buf buffers[3];
static int jumps;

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
	static char stacks[3][STACK_SIZE];

	getcontext(&contexts[id]);
	contexts[id].uc_stack = (stack_t){ .ss_sp = stacks[id], .ss_size = STACK_SIZE };
	contexts[id].uc_link = &contexts[0];
	makecontext(&contexts[id], (void (*)(void))run, 1, id);
	if (!_setjmp(buffers[0]))
		swapcontext(&contexts[0], &contexts[id]);
}

int main(int argc, char **argv)
{
	(void)argv;
	jumps = argc > 1;
	start(1);
	start(2);
	switch_to(0, 1);
	usleep(200000);
	switch_to(0, 2);
	return 0;
}
