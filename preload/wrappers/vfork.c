/*
 * vfork() returns twice on one stack, so its wrapper can keep nothing there: it is written in
 * assembly, around three helpers.
 */
#include <errno.h>
#include <unistd.h>

#include "liblttctf/process/thread.h"
#include "liblttctf/shared/sys.h"
#include "preload/event/wrap.h"
#include "preload/image/child-environment.h"
#include "preload/syscalls/clone.h"

#if defined(__x86_64__) || defined(__aarch64__)

/* Returned in two registers, which the system call keeps. */
struct vfork_state {
	struct lttctf_thread *thread;
	uint64_t signal_mask;
};

DEFINE_SPAN(vfork, vfork, PROCESS, (), (RESULT_STATUS(pid_t)))

/* No handler may run in the parent until its state is back. */
__attribute__((used)) static struct vfork_state vfork_prepare(void)
{
	uint64_t signal_mask;

	RECORD(vfork_begin);
	clone_before_own_vfork();
	signal_mask = lttctf_block_signals();
	child_environment_before_vfork();
	return (struct vfork_state){ lttctf_thread_before_vfork(), signal_mask };
}

__attribute__((used)) static void vfork_enter_child(struct vfork_state state)
{
	lttctf_thread_in_vfork_child();
	lttctf_restore_signals(state.signal_mask);
}

__attribute__((used)) static pid_t vfork_resume_parent(struct vfork_state state, long result)
{
	pid_t ret = result < 0 ? -1 : (pid_t)result;

	lttctf_thread_after_vfork(state.thread, ret);
	child_environment_after_vfork();
	lttctf_restore_signals(state.signal_mask);
	clone_after_own_vfork(result);
	if (result < 0)
		errno = (int)-result;
	RECORD(vfork_end, RESULT_STATUS(pid_t));
	return ret;
}

#endif

/* clang-format off */
#if defined(__x86_64__)

/* The child leaves by a jump, so that a shadow stack still has the parent's return address. */
__asm__(".pushsection .text\n"
	".globl vfork\n"
	".type vfork, @function\n"
	"vfork:\n"
	"	.cfi_startproc\n"
	"	endbr64\n"
	"	push %rax\n"
	"	.cfi_adjust_cfa_offset 8\n"
	"	call vfork_prepare\n"
	"	mov %rax, %rdi\n"
	"	mov %rdx, %rsi\n"
	"	pop %rax\n"
	"	pop %r8\n"
	"	.cfi_adjust_cfa_offset -16\n"
	"	.cfi_register %rip, %r8\n"
	"	mov $58, %eax\n" /* SYS_vfork */
	"	syscall\n"
	"	push %r8\n"
	"	.cfi_adjust_cfa_offset 8\n"
	"	.cfi_restore %rip\n"
	"	mov %rax, %rdx\n"
	"	test %rax, %rax\n"
	"	jnz vfork_resume_parent\n"
	"	push %rax\n"
	"	.cfi_adjust_cfa_offset 8\n"
	"	call vfork_enter_child\n"
	"	pop %rax\n"
	"	pop %r8\n"
	"	.cfi_adjust_cfa_offset -16\n"
	"	.cfi_register %rip, %r8\n"
	"	xor %eax, %eax\n"
	"	notrack jmp *%r8\n"
	"	.cfi_endproc\n"
	".size vfork, . - vfork\n"
	".popsection\n");

#elif defined(__aarch64__)

__asm__(".pushsection .text\n"
	".balign 4\n"
	".globl vfork\n"
	".type vfork, %function\n"
	"vfork:\n"
	"	hint 34\n" /* bti c */
	"	stp x29, x30, [sp, -16]!\n"
	"	bl vfork_prepare\n"
	"	ldp x29, x30, [sp], 16\n"
	"	mov x9, x0\n"
	"	mov x10, x1\n"
	"	mov x0, 0x4111\n" /* CLONE_VM | CLONE_VFORK | SIGCHLD */
	"	mov x1, sp\n"
	"	mov x8, 220\n" /* SYS_clone */
	"	svc 0\n"
	"	mov x2, x0\n"
	"	mov x0, x9\n"
	"	mov x1, x10\n"
	"	cbz x2, 1f\n"
	"	b vfork_resume_parent\n"
	"1:	stp x29, x30, [sp, -16]!\n"
	"	bl vfork_enter_child\n"
	"	ldp x29, x30, [sp], 16\n"
	"	mov x0, 0\n"
	"	ret\n"
	".size vfork, . - vfork\n"
	".popsection\n");

#else

/* POSIX allows this. */
WRAPPER(pid_t, vfork, void)
{
	return fork();
}

#endif
/* clang-format on */
