/* What a rewritten system call could break. */
#include <atomic>
#include <execinfo.h>
#include <initializer_list>
#include <stdint.h>
#include <sys/time.h>
#include <ucontext.h>

#include "common.h"

#define FILL 0xa5

/* Assembly, in which each `syscall` stands just where the scenario needs it. */
extern "C" {
struct state {
	uint64_t general[13];
	uint64_t flags;
	uint64_t red_zone[16];
};
void call_with_state(state *in_and_out);
long awkward_sites(void);
long no_room(long number, long argument);
long cancellable_caller(long number, long argument);
extern char cancellable_start[], cancellable_end[];
}

__asm__(R"(
	.text
call_with_state:
	.cfi_startproc
	.irp r, rbx, rbp, r12, r13, r14, r15, rdi
	push %\r
	.cfi_adjust_cfa_offset 8
	.endr
	mov %rdi, %rcx
	pushq 104(%rcx)
	popfq
	.set i, 0
	.rept 16
	mov 112 + i(%rcx), %rax
	mov %rax, -128 + i(%rsp)
	.set i, i + 8
	.endr
	.set i, 0
	.irp r, rax, rdi, rsi, rdx, r10, r8, r9, rbx, rbp, r12, r13, r14, r15
	mov i(%rcx), %\r
	.set i, i + 8
	.endr
	syscall
	mov (%rsp), %rcx
	.set i, 0
	.irp r, rax, rdi, rsi, rdx, r10, r8, r9, rbx, rbp, r12, r13, r14, r15
	mov %\r, i(%rcx)
	.set i, i + 8
	.endr
	.set i, 0
	.rept 16
	mov -128 + i(%rsp), %rax
	mov %rax, 112 + i(%rcx)
	.set i, i + 8
	.endr
	pushfq
	popq 104(%rcx)
	cld
	.irp r, rdi, r15, r14, r13, r12, rbp, rbx
	pop %\r
	.cfi_adjust_cfa_offset -8
	.endr
	ret
	.cfi_endproc

	/* An operand relative to rip, a call that is a branch's target, and the bytes as a constant. */
	.p2align 4
awkward_sites:
	.cfi_startproc
	mov $124, %eax
	mov marked(%rip), %edi
	syscall
	mov $2, %edx
	mov $124, %eax
1:	syscall
	dec %edx
	je 2f
	mov $124, %eax
	jmp 1b
2:	mov $0x050f, %eax
	ret
	.cfi_endproc

	.p2align 4
no_room:
	.cfi_startproc
	mov %rdi, %rax
	mov %rsi, %rdi
	jmp 1f
1:	syscall
2:	ret
	jmp 2b
	.cfi_endproc

	/* No rules cover these. Only the first is a call. */
without_rules:
	mov $124, %eax
	mov %rsi, %rdi
	syscall
	ret
	.skip 32, 0xcc
	mov $124, %eax
	mov $0x050f, %ecx
	ret
	.quad 0xb8, 0, 0x050f

	/* As glibc has it since 2.41. */
	.p2align 4
cancellable_start:
	.cfi_startproc
	mov %rsi, %rax
	mov %rdx, %rdi
	mov %r11, 8(%rsp)
	syscall
cancellable_end:
	ret
	.cfi_endproc

	.p2align 4
cancellable_caller:
	.cfi_startproc
	sub $24, %rsp
	.cfi_adjust_cfa_offset 24
	mov %rsi, %rdx
	mov %rdi, %rsi
	call cancellable_start
	add $24, %rsp
	.cfi_adjust_cfa_offset -24
	ret
	.cfi_endproc

	.data
marked:	.long 1000000003
	.text
)");

static void registers(void)
{
	const uint64_t changeable =
		0xcd5; /* carry, parity, adjust, zero, sign, direction, overflow */

	for (uint64_t flags : { changeable, uint64_t(0) }) {
		state before = { { SYS_access, (uintptr_t) "/", F_OK }, flags, {} };
		state after;

		memset(&before.general[3], FILL, 10 * sizeof(uint64_t));
		memset(before.red_zone, FILL, sizeof(before.red_zone));
		after = before;
		call_with_state(&after);
		before.general[0] = 0;
		after.flags &= changeable;
		CHECK(memcmp(&before, &after, sizeof(before)) == 0);
	}
}

#define EACH_OF_16 "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"
#define KEEPS(move, name, numbers)                                                               \
	__asm__ volatile(".irp n, " numbers "\n" move " 64 * \\n(%[in]), %%" name "\\n\n.endr\n" \
			 "syscall\n"                                                             \
			 ".irp n, " numbers "\n" move " %%" name "\\n, 64 * \\n(%[out])\n.endr"  \
			 : "+a"(number)                                                          \
			 : "D"(path), "S"(F_OK), [in] "r"(in), [out] "r"(out)                    \
			 : "rcx", "r11", "memory")

static __attribute__((noinline)) void keep_vectors(const char *path, const char *in, char *out)
{
	long number = SYS_access;

	if (__builtin_cpu_supports("avx512f"))
		KEEPS("vmovdqu64", "zmm",
		      EACH_OF_16 ",16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31");
	else if (__builtin_cpu_supports("avx"))
		KEEPS("vmovdqu", "ymm", EACH_OF_16);
	else
		KEEPS("movdqu", "xmm", EACH_OF_16);
}

/* The first call of a thread and of a process takes the runtime's slowest paths. */
static void *check_vectors(void *)
{
	char in[32 * 64], out[sizeof(in)];

	for (size_t i = 0; i < sizeof(in); i++)
		in[i] = i * 7 + 1;
	for (int i = 0; i < 3000; i++) {
		memcpy(out, in, sizeof(in));
		keep_vectors(
			"a path that is long enough for the widest registers to copy it in one go",
			in, out);
		CHECK(memcmp(in, out, sizeof(in)) == 0);
	}
	return NULL;
}

static void vectors(void)
{
	pthread_t thread;
	pid_t child;

	check_vectors(NULL);
	CHECK(!pthread_create(&thread, NULL, check_vectors, NULL) && !pthread_join(thread, NULL));
	if (!(child = syscall(SYS_fork)))
		check_vectors(NULL), _exit(0);
	expect_child(child);
}

static void sites(void)
{
	CHECK(awkward_sites() == 0x050f);
	CHECK(no_room(SYS_getsid, 1000000004) == -ESRCH);
}

static int fds[2];
static volatile pid_t reader;
static std::atomic<int> destroyed, started;

struct guard {
	~guard()
	{
		destroyed++;
	}
};

static void *read_until_cancelled(void *busily)
{
	guard local;
	char byte;

	reader = gettid();
	started++;
	while (read(fds[0], &byte, !busily) >= 0)
		;
	return NULL;
}

/* Half of the threads are blocked, and the others may be anywhere in the hook. */
static void cancellation(void)
{
	CHECK(pipe(fds) == 0);
	for (long i = 0; i < 100; i++) {
		pthread_t thread;
		void *result;

		CHECK(!pthread_create(&thread, NULL, read_until_cancelled, (void *)(i % 2)));
		while (started <= i)
			usleep(50);
		if (i % 2 == 0)
			wait_until_in_call(&reader, SYS_read);
		CHECK(!pthread_cancel(thread) && !pthread_join(thread, &result));
		CHECK(result == PTHREAD_CANCELED && destroyed == i + 1);
	}
}

static void *outer_return_address;
static volatile int whole_walks, broken_walks;
static volatile uintptr_t interrupted_at;

static void walk(int)
{
	void *frames[64];
	int count = backtrace(frames, 64);

	while (count && frames[count - 1] != outer_return_address)
		count--;
	++*(count ? &whole_walks : &broken_walks);
}

/* A timer interrupts each instruction of the stubs and the hook, sooner or later. */
static __attribute__((noinline)) void backtraces(void)
{
	itimerval often = { { 0, 500 }, { 0, 500 } }, never = {};

	outer_return_address = __builtin_return_address(0);
	walk(0);
	signal(SIGALRM, walk);
	setitimer(ITIMER_REAL, &often, NULL);
	while (whole_walks + broken_walks < 400)
		getppid();
	setitimer(ITIMER_REAL, &never, NULL);
	CHECK(broken_walks == 0);
}

static void write_byte(int, siginfo_t *, void *context)
{
	interrupted_at = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
	CHECK(write(fds[1], "x", 1) == 1);
}

static void *interrupt(void *number)
{
	wait_until_in_call(&reader, (long)number);
	tgkill(getpid(), reader, SIGUSR1);
	return NULL;
}

static void interrupt_soon(long number, int flags)
{
	struct sigaction action = {};
	pthread_t thread;

	action.sa_sigaction = write_byte;
	action.sa_flags = SA_SIGINFO | flags;
	reader = gettid();
	CHECK(pipe(fds) == 0 && sigaction(SIGUSR1, &action, NULL) == 0);
	CHECK(!pthread_create(&thread, NULL, interrupt, (void *)number));
}

static void restarts(void)
{
	char bytes[9];

	interrupt_soon(SYS_read, SA_RESTART);
	CHECK(read(fds[0], bytes, 8) == 1);
	interrupt_soon(SYS_read, 0);
	CHECK(read(fds[0], bytes, 9) < 0 && errno == EINTR);
}

static void cancellable(void)
{
	interrupt_soon(SYS_pause, 0);
	CHECK(cancellable_caller(SYS_pause, 0) == -EINTR);
	CHECK(interrupted_at == (uintptr_t)cancellable_end);
}

static void call_with_path(int)
{
	syscall(SYS_faccessat, AT_FDCWD, "relative", F_OK);
}

/* Prints how much of a signal stack the process's first such call takes. */
static void stack_use(void)
{
	static char bytes[65536];
	stack_t stack = { memset(bytes, FILL, sizeof(bytes)), 0, sizeof(bytes) };
	struct sigaction action = {};
	size_t unused = 0;

	action.sa_handler = call_with_path;
	action.sa_flags = SA_ONSTACK;
	CHECK(!sigaltstack(&stack, NULL) && !sigaction(SIGUSR1, &action, NULL) && !raise(SIGUSR1));
	while (bytes[unused] == (char)FILL)
		unused++;
	printf("%zu\n", sizeof(bytes) - unused);
}

int main(int argc, char **argv)
{
	SCENARIO(registers);
	SCENARIO(vectors);
	SCENARIO(sites);
	SCENARIO(cancellation);
	SCENARIO(backtraces);
	SCENARIO(restarts);
	SCENARIO(cancellable);
	SCENARIO(stack_use);
	return 2;
}
