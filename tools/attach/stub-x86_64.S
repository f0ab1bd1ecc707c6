/*
 * The stub, which is copied into the padding after a module's code. It is the same for every
 * process and every attach. doc/internals/attach.md explains its steps.
 */
#include <asm/errno.h>
#include <asm/unistd.h>
#include <cet.h>

#include "tools/attach/stub.h"

#define PROT_READ_WRITE 3
#define MAP_PRIVATE_ANONYMOUS_STACK 0x20022
#define MFD_CLOEXEC 1
#define RTLD_NOW 2
#define SA_RESTART 0x10000000
#define SIG_SETMASK 2
#define FORK_ROUNDS 10000

/* Three bytes and not five, since the padding is small. */
.macro	set value, register
	push	$\value
	pop	\register
.endm

.macro	kernel number
	mov	$\number, %eax
	syscall
.endm

.macro	libc function
	call	*PAYLOAD_FUNCTIONS + 8 * \function(%rbx)
.endm

	.section .rodata
	.globl	stub_start, stub_end, stub_entry, stub_transfer, stub_mapped
	.balign	8
stub_start:
.Ldata:
	.skip	STUB_DATA_SIZE

/*
 * The kernel still decides whether the interrupted call restarts. If so it steps back over what it
 * takes for the syscall instruction, which is this jump.
 */
	jmp	1f
stub_entry:
	andq	$0, FRAME_RESTART(%rsp)
	jmp	2f
1:	subq	$SYSCALL_SIZE, FRAME_RIP(%rsp)
2:	mov	%rsp, %rbp			/* the frame, from here on */
	mov	%rax, FRAME_RAX(%rbp)
	cld
	xor	%edi, %edi
	mov	FRAME_AREA_SIZE(%rbp), %rsi
	set	PROT_READ_WRITE, %rdx
	mov	$MAP_PRIVATE_ANONYMOUS_STACK, %r10d
	set	-1, %r8
	xor	%r9d, %r9d
	kernel	__NR_mmap
stub_mapped:
	test	%rax, %rax
	js	.Lresume
	lea	AREA_PAYLOAD(%rax), %rbx	/* the payload, from here on */
	cmpq	$0, PAYLOAD_TOKEN(%rbx)
	je	.Lunmap

	mov	%rbx, %rsp
	mov	PAYLOAD_MAILBOX(%rbx), %r14
	fninit
	ldmxcsr	PAYLOAD_MXCSR(%rbx)
	libc	CALL_ERRNO_LOCATION
	push	%rax
	mov	(%rax), %ecx
	push	%rcx
	add	PAYLOAD_DLERROR_OFFSET(%rbx), %rax
	push	%rax
	push	(%rax)
	andq	$0, (%rax)

	movq	$FORK_ROUNDS, MAILBOX_FORK_ROUNDS(%r14)
	lea	.Lbefore_fork(%rip), %rdi
	xor	%esi, %esi
	xor	%edx, %edx
	mov	%rbx, %rcx
	libc	CALL_REGISTER_ATFORK

	set	STEP_LOCK, %r12			/* the step, and its result in r13 */
	mov	PAYLOAD_LOCK(%rbx), %rdi
	lea	PAYLOAD_DEADLINE(%rbx), %rsi
	libc	CALL_TIMEDLOCK
	test	%eax, %eax
	jnz	.Lreport

	/*
	 * Under the lock, so that two attachers cannot load two copies. RTLD_DEFAULT would search
	 * the caller's scope, and the stub may lie in the loader, which has none.
	 */
	xor	%edi, %edi
	set	1, %rsi				/* RTLD_LAZY */
	libc	CALL_DLOPEN
	mov	%rax, %rdi
	mov	PAYLOAD_ENTRY_NAME(%rbx), %rsi
	libc	CALL_DLSYM
	test	%rax, %rax
	jnz	.Lenter

	set	-1, %r15			/* the memfd */
	cmpq	$0, PAYLOAD_IMAGE_SIZE(%rbx)
	je	.Lload
	set	STEP_MEMFD, %r12
	mov	PAYLOAD_MEMFD_NAME(%rbx), %rdi
	set	MFD_CLOEXEC, %rsi
	kernel	__NR_memfd_create
	mov	%rax, %r13
	test	%eax, %eax
	js	.Lunlock
	mov	%eax, %r15d
	mov	PAYLOAD_DIGITS(%rbx), %rdi
	set	10, %rcx
1:	xor	%edx, %edx
	div	%ecx
	add	$'0', %dl
	dec	%rdi
	mov	%dl, (%rdi)
	test	%eax, %eax
	jnz	1b
	mov	%r15d, %edi
	mov	PAYLOAD_IMAGE(%rbx), %rsi
	mov	PAYLOAD_IMAGE_SIZE(%rbx), %rdx
	kernel	__NR_write
	mov	%rax, %r13
	cmp	%rax, %rdx
	jne	.Lclose

.Lload:
	set	STEP_DLOPEN, %r12
	mov	PAYLOAD_PATH(%rbx), %rdi
	set	RTLD_NOW, %rsi
	libc	CALL_DLOPEN
	mov	%rax, %r13
.Lclose:
	mov	%r15d, %edi
	test	%edi, %edi
	js	1f
	kernel	__NR_close
1:	cmp	$STEP_DLOPEN, %r12d
	jne	.Lunlock
	mov	%r13, %rdi
	test	%rdi, %rdi
	jz	.Lunlock
	mov	PAYLOAD_ENTRY_NAME(%rbx), %rsi
	libc	CALL_DLSYM
	test	%rax, %rax
	jz	.Lunlock

.Lenter:
	andq	$0, MAILBOX_FORK_ROUNDS(%r14)
	set	STEP_ENTRY, %r12
	mov	PAYLOAD_SETTINGS(%rbx), %rdi
	call	*%rax
	movslq	%eax, %r13
.Lunlock:
	mov	PAYLOAD_LOCK(%rbx), %rdi
	libc	CALL_UNLOCK

.Lreport:
	andq	$0, MAILBOX_FORK_ROUNDS(%r14)
	mov	%rbx, %rdi
	libc	CALL_CXA_FINALIZE		/* which removes the fork handler */
	libc	CALL_DLERROR
	lea	MAILBOX_TEXT(%r14), %rdi
	movb	$0, (%rdi)
	test	%rax, %rax
	jz	2f
	mov	%rax, %rsi
	mov	$MAILBOX_TEXT_SIZE, %ecx
1:	lodsb
	stosb
	test	%al, %al
	loopnz	1b
	libc	CALL_DLERROR			/* the second call frees the text */
2:	pop	%rcx
	pop	%rax
	mov	%rcx, (%rax)
	pop	%rcx
	pop	%rax
	mov	%ecx, (%rax)
	mov	%r12, MAILBOX_STEP(%r14)
	mov	%r13, MAILBOX_RESULT(%r14)
	/* x86 keeps stores in order. Pairs with the first read in payload_await_report(). */
	push	PAYLOAD_TOKEN(%rbx)
	pop	MAILBOX_TOKEN(%r14)
	mov	%rbp, %rsp

.Lunmap:
	lea	-AREA_PAYLOAD(%rbx), %rdi
	mov	FRAME_AREA_SIZE(%rbp), %rsi
	add	PAYLOAD_KEPT(%rbx), %rdi
	sub	PAYLOAD_KEPT(%rbx), %rsi
	kernel	__NR_munmap

.Lresume:
	xor	%edi, %edi
	lea	FRAME_ALTSTACK(%rbp), %rsi
	kernel	__NR_sigaltstack
	mov	FRAME_RESTART(%rbp), %r12d
	test	%r12d, %r12d
	jz	.Lsigreturn

	/* A signal that came meanwhile ends the call just as the kernel would have. */
.Lpending:
	lea	FRAME_SCRATCH(%rbp), %rdi
	set	8, %rsi
	kernel	__NR_rt_sigpending
	mov	(%rdi), %rbx
	and	FRAME_WAKING(%rbp), %rbx
	jz	.Lrestart
	decl	FRAME_ROUNDS(%rbp)
	js	1f
	call	.Lnap
	jmp	.Lpending
1:	cmp	$ERESTARTSYS, %r12d
	jne	.Linterrupt
2:	bsf	%rbx, %rdi
	jz	.Lsigreturn
	btr	%rdi, %rbx
	inc	%edi
	xor	%esi, %esi
	lea	FRAME_SCRATCH(%rbp), %rdx
	set	8, %r10
	kernel	__NR_rt_sigaction
	testl	$SA_RESTART, 8(%rdx)
	jnz	2b
.Linterrupt:
	movq	$-EINTR, FRAME_RAX(%rbp)
	addq	$SYSCALL_SIZE, FRAME_RIP(%rbp)
	/* This restores the mask and all registers at once, so no handler sees the stub. */
.Lsigreturn:
	kernel	__NR_rt_sigreturn

	/* rt_sigreturn would make the kernel forget when a sleep ends. */
.Lrestart:
	cmp	$ERESTART_RESTARTBLOCK, %r12d
	jne	.Lsigreturn
	lea	FRAME_SIZE(%rbp), %rcx
	mov	FRAME_FEATURES(%rbp), %eax
	mov	FRAME_FEATURES + 4(%rbp), %edx
	fxrstor64 (%rcx)
	test	%eax, %eax
	jz	1f
	xrstor64 (%rcx)
1:	set	SIG_SETMASK, %rdi
	lea	FRAME_MASK(%rbp), %rsi
	xor	%edx, %edx
	set	8, %r10
	kernel	__NR_rt_sigprocmask
	add	$FRAME_REGISTERS, %rsp
	.irp	register, r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax
	pop	%\register
	.endr
	/* The thread goes to a syscall instruction, which overwrites rcx anyway. */
	mov	FRAME_RIP - FRAME_RCX(%rsp), %rcx
	push	FRAME_FLAGS - FRAME_RCX(%rsp)
	popf
	mov	FRAME_RSP - FRAME_RCX(%rsp), %rsp
	jmp	*%rcx

/* Holds up a fork() in another thread, whose child would inherit a library that is half loaded. */
1:	call	.Lnap
.Lbefore_fork:
	mov	.Ldata + STUB_MAILBOX(%rip), %rax
	test	%rax, %rax
	jz	2f
	lock decq MAILBOX_FORK_ROUNDS(%rax)
	jns	1b
2:	ret

/* Unlike nanosleep, ppoll leaves the kernel's record of an interrupted sleep alone. */
.Lnap:
	push	$NAP_NS
	push	$0
	xor	%edi, %edi
	xor	%esi, %esi
	mov	%rsp, %rdx
	xor	%r10d, %r10d
	kernel	__NR_ppoll
	pop	%rax
	pop	%rax
	ret

/* Finishes a call that the stop has cut short. The stack holds a struct rest of transfer.c. */
	syscall
stub_transfer:
	pushf
	test	%rax, %rax
	jns	1f
	xor	%eax, %eax
1:	add	8(%rsp), %rax
	popf
	pop	%rcx
	pop	%rsi
	pop	%rdx
	pop	%rcx
	pop	%rsp
	jmp	*%rcx

	.balign	8
stub_end:

	.section .note.GNU-stack, "", @progbits
