#include "preload/syscalls/hook.h"

#include <asm/prctl.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "liblttctf/shared/sys.h"
#include "preload/base/seccomp.h"
#include "preload/patch/foreign.h"
#include "preload/patch/vectors.h"
#include "preload/stacks/readable.h"
#include "preload/syscalls/clone.h"
#include "preload/syscalls/events.h"
#include "preload/syscalls/exec.h"

/* What an entry has pushed. */
struct saved_registers {
	uint64_t rax;
	uint64_t arguments[LTTCTF_SYSCALL_ARGUMENTS];
	uint64_t flags;
	uintptr_t resume;
};

cancellable_call *hook_real_cancellable;

/* The same instruction as lttctf_syscall() has, but this call is the program's. */
static inline __attribute__((always_inline)) long make_call(const struct lttctf_syscall_call *call)
{
	register uint64_t fourth __asm__("r10") = call->arguments[3];
	register uint64_t fifth __asm__("r8") = call->arguments[4];
	register uint64_t sixth __asm__("r9") = call->arguments[5];
	long result = (long)call->number;

	__asm__ volatile("syscall"
			 : "+a"(result)
			 : "D"(call->arguments[0]), "S"(call->arguments[1]),
			   "d"(call->arguments[2]), "r"(fourth), "r"(fifth), "r"(sixth)
			 : "rcx", "r11", "memory");
	return result;
}

static void before_exec(int dirfd, uint64_t path)
{
	exec_hand_over(dirfd, (const char *)path);
	/* Or a flight recorder would take the end of the process's file for a crash. */
	lttctf_threads_set_exiting(true);
}

/* Returns true if the stub is to make the call. */
static inline bool prepare(struct syscall_span *span, uintptr_t place)
{
	const uint64_t *arguments = span->call.arguments;

	switch ((uint32_t)span->call.number) {
	case __NR_clone:
	case __NR_clone3:
	case __NR_fork:
	case __NR_vfork:
		clone_before(&span->call, place);
		return true;
	case __NR_rt_sigreturn:
		syscall_begin(span);
		syscall_end(span, 0);
		return true;
	case __NR_arch_prctl:
		if ((int)arguments[0] != ARCH_SET_FS || arguments[1] == (uintptr_t)pthread_self())
			break;
		foreign_thread_comes(false);
		return true;
	case __NR_execve:
		before_exec(AT_FDCWD, arguments[0]);
		break;
	case __NR_execveat:
		before_exec((int)arguments[0], arguments[1]);
		break;
	case __NR_exit_group:
		lttctf_threads_set_exiting(true);
		break;
	case __NR_mprotect:
		if (!(arguments[2] & PROT_READ))
			readable_forget((void *)arguments[0], arguments[1]);
		break;
	case __NR_prctl:
	case __NR_seccomp:
		seccomp_notice_call((int)span->call.number, (long)arguments[0]);
		break;
	}
	return false;
}

static __attribute__((noinline)) void record_call(struct saved_registers *saved)
{
	struct syscall_span span;

	span.call.number = saved->rax;
	/* Word by word: a wider load would stall on the entry's separate stores. */
	for (int i = 0; i < LTTCTF_SYSCALL_ARGUMENTS; i++)
		span.call.arguments[i] = ((volatile uint64_t *)saved->arguments)[i];
	if (prepare(&span, saved->resume)) {
		saved->resume -= HOOK_IN_PLACE_SIZE;
		return;
	}
	syscall_begin(&span);
	saved->rax = make_call(&span.call);
	syscall_end(&span, (int64_t)saved->rax);
	if ((uint32_t)span.call.number == __NR_execve ||
	    (uint32_t)span.call.number == __NR_execveat)
		lttctf_threads_set_exiting(false);
}

__attribute__((used)) static WITHOUT_TLS void hook(struct saved_registers *saved)
{
	if (THREAD_IS_FOREIGN())
		saved->resume -= HOOK_IN_PLACE_SIZE;
	else
		record_call(saved);
}

__attribute__((used)) static WITHOUT_TLS void hook_after(struct saved_registers *saved)
{
	if (!THREAD_IS_FOREIGN())
		clone_after((int64_t)saved->rax, saved->resume);
}

long hook_cancellable(volatile int *state, long number, long a, long b, long c, long d, long e,
		      long f)
{
	struct syscall_span span = { .call = { number, .arguments = { a, b, c, d, e, f } } };
	long result;

	if (THREAD_IS_FOREIGN())
		return hook_real_cancellable(state, number, a, b, c, d, e, f);
	syscall_begin(&span);
	result = hook_real_cancellable(state, number, a, b, c, d, e, f);
	syscall_end(&span, result);
	return result;
}

/*
 * The shim's code changes only the low halves of sixteen vector registers, now that it calls none
 * of libc's string functions. Saving just those takes a tenth of the time and stack of XSAVE.
 */
#ifdef __AVX__
#define CALL_HOOK "mov %rdi, %rsi; lea \\hook(%rip), %rdi; call patch_call_keeping_vectors\n"
#else
#define CALL_HOOK "call \\hook\n"
#endif

/* clang-format off */
__asm__(".macro SYSCALL_ENTRY name, hook\n"
	".globl \\name\n"
	".hidden \\name\n"
	".type \\name, @function\n"
	".p2align 4\n"
	"\\name:\n"
	"	.cfi_startproc\n"
	"	.cfi_def_cfa_offset 0\n"
	"	.cfi_register %rip, %r11\n"
	"	endbr64\n"
	"	lea -128(%rsp), %rsp\n"
	"	.cfi_adjust_cfa_offset 128\n"
	"	push %r11\n"
	"	.cfi_adjust_cfa_offset 8\n"
	"	.cfi_rel_offset %rip, 0\n"
	"	push %rcx\n"
	"	.cfi_adjust_cfa_offset 8\n"
	"	pushfq\n"
	"	.cfi_adjust_cfa_offset 8\n"
	"	.irp register, r9, r8, r10, rdx, rsi, rdi, rax, rbp\n"
	"	push %\\register\n"
	"	.cfi_adjust_cfa_offset 8\n"
	"	.cfi_rel_offset %\\register, 0\n"
	"	.endr\n"
	"	mov %rsp, %rbp\n"
	"	.cfi_def_cfa_register %rbp\n"
	"	sub $256, %rsp\n"
	"	and $-16, %rsp\n"
	"	.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
	"	movaps %xmm\\number, 16 * \\number(%rsp)\n"
	"	.endr\n"
	"	cld\n"
	"	lea 8(%rbp), %rdi\n"
		CALL_HOOK
	"	.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
	"	movaps 16 * \\number(%rsp), %xmm\\number\n"
	"	.endr\n"
	"	mov %rbp, %rsp\n"
	"	.cfi_def_cfa_register %rsp\n"
	"	.irp register, rbp, rax, rdi, rsi, rdx, r10, r8, r9\n"
	"	pop %\\register\n"
	"	.cfi_adjust_cfa_offset -8\n"
	"	.cfi_restore %\\register\n"
	"	.endr\n"
	"	popfq\n"
	"	.cfi_adjust_cfa_offset -8\n"
	"	pop %rcx\n"
	"	.cfi_adjust_cfa_offset -8\n"
	"	pop %r11\n"
	"	.cfi_adjust_cfa_offset -8\n"
	"	.cfi_register %rip, %r11\n"
	"	lea 128(%rsp), %rsp\n"
	"	.cfi_adjust_cfa_offset -128\n"
	"	notrack jmp *%rcx\n"
	"	.cfi_endproc\n"
	".size \\name, . - \\name\n"
	".endm\n"
	".pushsection .text\n"
	"SYSCALL_ENTRY syscall_entry, hook\n"
	"SYSCALL_ENTRY syscall_entry_after, hook_after\n"
	".popsection\n");
/* clang-format on */
