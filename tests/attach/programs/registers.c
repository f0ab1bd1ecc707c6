/*
 * Usage: registers spin|nanosleep|ppoll|epoll
 * Fills every register and the red zone, waits in that way, and checks them, errno, dlerror, the
 * signal mask and the alternate stack. It repeats that until SIGTERM, and prints "intact".
 */
#include <cpuid.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define FEATURES 0xe7 /* x87, SSE, AVX and AVX-512 */
#define FLAGS 0xcd5 /* the arithmetic ones, and the direction */

enum { RAX, RDI, RSI, RDX, R10, R8, R9, RBX, RBP, R12, R13, R14, R15, R11, RFLAGS, RED_ZONE };

struct state {
	uint64_t words[RED_ZONE + 16];
	uint8_t fpu[4096] __attribute__((aligned(64)));
} before, after;
uint64_t spins;

void wait_with_all_registers(void);

#ifdef __x86_64__
__asm__(".text; wait_with_all_registers: .cfi_startproc\n"
	".irp r, rbx, rbp, r12, r13, r14, r15\n"
	"push %\\r; .cfi_adjust_cfa_offset 8; .cfi_rel_offset \\r, 0\n"
	".endr\n"
	"mov $0xe7, %eax; xor %edx, %edx; xrstor64 before + 256(%rip)\n"
	"push before + 112(%rip); popf\n"
	".set at, 0; .rept 16\n"
	"mov before + 120 + at(%rip), %rax; mov %rax, at - 128(%rsp); .set at, at + 8\n"
	".endr\n"
	".set at, 0; .irp r, rax, rdi, rsi, rdx, r10, r8, r9, rbx, rbp, r12, r13, r14, r15, r11\n"
	"mov before + at(%rip), %\\r; .set at, at + 8\n"
	".endr\n"
	"mov spins(%rip), %rcx; jrcxz 2f\n"
	"1: loop 1b; jmp 3f\n"
	"2: syscall\n"
	"3: .set at, 0; .irp r, rax, rdi, rsi, rdx, r10, r8, r9, rbx, rbp, r12, r13, r14, r15, r11\n"
	"mov %\\r, after + at(%rip); .set at, at + 8\n"
	".endr\n"
	".set at, 0; .rept 16\n"
	"mov at - 128(%rsp), %rax; mov %rax, after + 120 + at(%rip); .set at, at + 8\n"
	".endr\n"
	"pushf; pop after + 112(%rip); cld\n"
	"mov $0xe7, %eax; xor %edx, %edx; xsave64 after + 256(%rip)\n"
	".irp r, r15, r14, r13, r12, rbp, rbx\n"
	"pop %\\r; .cfi_adjust_cfa_offset -8\n"
	".endr\n"
	"ret; .cfi_endproc");
#endif

static volatile sig_atomic_t is_over;

static void on_signal(int number)
{
	is_over = number;
}

static void expect(int is_true, const char *what, int index)
{
	if (is_true)
		return;
	printf("changed: %s %d\n", what, index);
	exit(1);
}

static void scramble(void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)bytes)[i] = (uint8_t)random();
}

static void fill_fpu(void)
{
	unsigned int size, offset, unused[2];
	uint64_t enabled = __builtin_ia32_xgetbv(0) & FEATURES;

	__builtin_ia32_xsave64(before.fpu, FEATURES);
	before.fpu[1] ^= 0x0c; /* x87's rounding */
	before.fpu[25] ^= 0x60; /* SSE's */
	scramble(before.fpu + 160, 256);
	for (unsigned int i = 2; i < 8; i++) {
		if (enabled >> i & 1) {
			__cpuid_count(13, i, size, offset, unused[0], unused[1]);
			scramble(before.fpu + offset, size);
		}
	}
	memcpy(before.fpu + 512, &enabled, sizeof(enabled));
}

static void prepare_call(const char *way)
{
	static struct epoll_event event;
	static struct timespec time;
	static int epoll;

	time.tv_nsec = 50000000;
	epoll = epoll ?: epoll_create1(0);
	if (strcmp(way, "nanosleep") == 0)
		memcpy(before.words, (uint64_t[]){ SYS_nanosleep, (uintptr_t)&time, 0 }, 24);
	else if (strcmp(way, "ppoll") == 0)
		memcpy(before.words, (uint64_t[]){ SYS_ppoll, 0, 0, (uintptr_t)&time, 0 }, 40);
	else if (strcmp(way, "epoll") == 0)
		memcpy(before.words,
		       (uint64_t[]){ SYS_epoll_wait, epoll, (uintptr_t)&event, 1, 50 }, 40);
	else
		spins = 10000000;
}

static void run_round(const char *way)
{
	sigset_t mask;
	stack_t stack;

	scramble(before.words, sizeof(before.words));
	before.words[RFLAGS] &= FLAGS;
	prepare_call(way);
	(void)dlsym(RTLD_DEFAULT, "the_programs_own_error");
	errno = EXDEV;
	wait_with_all_registers();
	expect(errno == EXDEV, "errno", errno);
	expect(strstr(dlerror() ?: "", "the_programs_own_error") != NULL, "dlerror", 0);
	after.words[RFLAGS] &= FLAGS;
	if (!spins) {
		expect(after.words[RAX] == 0 || is_over, "result", (int)after.words[RAX]);
		after.words[RAX] = before.words[RAX];
		after.words[R11] = before.words[R11];
	}
	for (int i = 0; i < RED_ZONE + 16; i++)
		expect(before.words[i] == after.words[i], "word", i);
	for (int i = 0; i < (int)sizeof(before.fpu); i++)
		expect(before.fpu[i] == after.fpu[i] || (i >= 512 && i < 576), "FPU byte", i);
	sigprocmask(SIG_BLOCK, NULL, &mask);
	for (int i = 1; i < NSIG; i++)
		expect((sigismember(&mask, i) == 1) == (i == SIGHUP), "mask", i);
	sigaltstack(NULL, &stack);
	expect(stack.ss_size == 65536, "alternate stack", 0);
}

int main(int argc, char **argv)
{
	static char alternate[65536];
	sigset_t mask;

	sigaltstack(&(stack_t){ .ss_sp = alternate, .ss_size = sizeof(alternate) }, NULL);
	signal(SIGTERM, on_signal);
	sigemptyset(&mask);
	sigaddset(&mask, SIGHUP);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	fill_fpu();
	puts("ready");
	fflush(stdout);
	while (argc == 2 && !is_over)
		run_round(argv[1]);
	puts("intact");
	return 0;
}
