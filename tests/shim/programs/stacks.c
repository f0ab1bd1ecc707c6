/* Each mark prints the return addresses that libunwind finds above its caller, on one line. */
#define UNW_LOCAL_ONLY
#include <alloca.h>
#include <libunwind.h>
#include <ucontext.h>

#include "common.h"

#define FRAME __attribute__((noinline))
/* Keeps the call before it from becoming a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

static FRAME void probe(void)
{
	unw_context_t context;
	unw_cursor_t cursor;
	unw_word_t address;

	mark();
	unw_getcontext(&context);
	unw_init_local(&cursor, &context);
	while (unw_step(&cursor) > 0) {
		unw_get_reg(&cursor, UNW_REG_IP, &address);
		/* The trace has an interrupted address plus one, like a return address. */
		printf("%lu ", (unsigned long)address + (unw_is_signal_frame(&cursor) > 0));
	}
	puts("");
}

static FRAME void descend(int levels)
{
	if (levels)
		descend(levels - 1);
	else
		probe();
	STAY();
}

static FRAME void variable_frame(size_t size)
{
	char *room = alloca(size);

	__asm__ volatile("" : : "r"(room));
	descend(2);
	STAY();
}

static FRAME void realigned_frame(size_t size)
{
	_Alignas(128) char aligned[128];
	char *room = alloca(size);

	__asm__ volatile("" : : "r"(room), "r"(aligned));
	variable_frame(size);
	STAY();
}

static int compare(const void *left, const void *right)
{
	probe();
	return *(const int *)left - *(const int *)right;
}

static void on_signal(int number)
{
	descend(number);
	STAY();
}

static void *in_thread(void *unused)
{
	descend(3);
	STAY();
	return unused;
}

static void shapes(void)
{
	int numbers[] = { 3, 1, 2, 5, 4 };

	descend(10);
	realigned_frame(100);
	variable_frame(3 << 20);
	qsort(numbers, COUNT(numbers), sizeof(*numbers), compare);
	pthread_join(start_thread(in_thread, NULL), NULL);
}

static void signals(void)
{
	stack_t other = { .ss_sp = malloc(1 << 18), .ss_size = 1 << 18 };
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_ONSTACK };

	sigaction(SIGUSR1, &action, NULL);
	syscall(SYS_tgkill, getpid(), gettid(), SIGUSR1);
	sigaltstack(&other, NULL);
	syscall(SYS_tgkill, getpid(), gettid(), SIGUSR1);
}

static void deep(void)
{
	descend(200);
}

static void repeated(void)
{
	for (volatile int i = 0; i < 1200; i++)
		descend(i % 600);
}

static void wander(unsigned int path);

/* Frames of equal size, so that many stacks differ only in the words that they hold. */
#define TURN(name)                                         \
	static FRAME void name(unsigned int path)          \
	{                                                  \
		wander(path);                              \
		__asm__ volatile("# " #name ::: "memory"); \
	}
TURN(left)
TURN(right)

/* Two of these in a row may share their room in other ways and still end at the same place. */
static FRAME void sized(unsigned int path, size_t size)
{
	char *room = alloca(size);

	__asm__ volatile("" : : "r"(room));
	wander(path);
	STAY();
}

static FRAME void wander(unsigned int path)
{
	if (path < 4)
		probe();
	else if (path & 2)
		sized(path / 4, path & 1 ? 64 : 128);
	else
		(path & 1 ? left : right)(path / 4);
	STAY();
}

static void twins(void)
{
	unsigned int seed = 1;

	for (int i = 0; i < 1500; i++)
		wander(64 + rand_r(&seed) % 64);
}

static void in_coroutine(void)
{
	mark();
	STAY();
}

static void coroutine(void)
{
	static char stack[1 << 16];
	ucontext_t caller, callee;

	getcontext(&callee);
	callee.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	callee.uc_link = &caller;
	makecontext(&callee, in_coroutine, 0);
	swapcontext(&caller, &callee);
}

#ifdef __x86_64__
/* As a coroutine's first frame may, it lets the default rule claim a caller above the stack. */
void call_on_stack(void *top, void (*function)(void));
__asm__(".pushsection .text\n"
	"call_on_stack: .cfi_startproc\n"
	"push %rbx; mov %rsp, %rbx; mov %rdi, %rsp; call *%rsi; mov %rbx, %rsp; pop %rbx; ret\n"
	".cfi_endproc\n"
	".popsection");
#endif

#ifdef __x86_64__
/* Keeps its frame in rbx and realigns the stack, as the loader's trampolines do. */
void call_from_rbx_frame(void (*function)(void));
__asm__(".pushsection .text\n"
	"call_from_rbx_frame: .cfi_startproc\n"
	"push %rbx; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %rbx, 0\n"
	"mov %rsp, %rbx; .cfi_def_cfa_register %rbx\n"
	"and $-256, %rsp; call *%rdi; mov %rbx, %rsp; pop %rbx; ret\n"
	".cfi_endproc\n"
	".popsection");

static FRAME void in_rbx_frame(void)
{
	call_from_rbx_frame(probe);
	syscall(SYS_tgkill, getpid(), gettid(), SIGUSR1);
}

/* Callers of different sizes can reach the same stack pointer, and then only rbx differs. */
static FRAME void above_rbx_frame(size_t size)
{
	char *room = alloca(size);

	__asm__ volatile("" : : "r"(room));
	call_from_rbx_frame(in_rbx_frame);
	STAY();
}
#endif

static void rbx_frames(void)
{
#ifdef __x86_64__
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
	for (size_t size = 16; size < 512; size += 16) {
		above_rbx_frame(size);
		above_rbx_frame(size);
		call_from_rbx_frame(probe);
	}
#endif
}

static void *mark_often(void *unused)
{
	for (int i = 0; i < 1000; i++) {
		char room[3 << 12];

		__asm__ volatile("" : : "r"(room));
		mark();
	}
	return unused;
}

static void often(void)
{
	mark_often(NULL);
	pthread_join(start_thread(mark_often, NULL), NULL);
}

static void freed_neighbour(void)
{
#ifdef __x86_64__
	const size_t size = 1 << 16;
	char *stacks =
		mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	call_on_stack(stacks + size, in_coroutine);
	mprotect(stacks + size, size, PROT_NONE);
	call_on_stack(stacks + size, in_coroutine);
#endif
}

static void family(void)
{
	for (volatile int i = 0; i < 2; i++) {
		pid_t child;

		descend(1);
		fflush(stdout);
		if (i == 0 && (child = fork())) {
			reap(child);
			return;
		}
	}
}

SCENARIOS(SCENARIO(shapes), SCENARIO(signals), SCENARIO(deep), SCENARIO(repeated), SCENARIO(twins),
	  SCENARIO(coroutine), SCENARIO(freed_neighbour), SCENARIO(family), SCENARIO(rbx_frames),
	  SCENARIO(often))
