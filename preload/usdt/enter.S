/* usdt_enter(), which hit.h describes. An unwinder goes from here straight to the probe's place. */
#include <cet.h>

#define RED_ZONE 128
#define SAVED (16 * 8 + 8) /* the registers and the flags */
#define TO_PROBE (SAVED + 8)
#define TO_CALLER (SAVED + 3 * 8 + RED_ZONE)

.macro save registers:vararg
	.irp name, \registers
	push %\name
	.cfi_adjust_cfa_offset 8
	.endr
.endm

.macro restore registers:vararg
	.irp name, \registers
	pop %\name
	.cfi_adjust_cfa_offset -8
	.endr
.endm

	.text
	.globl usdt_enter
	.hidden usdt_enter
	.type usdt_enter, @function
	.balign 16
usdt_enter:
	.cfi_startproc
	.cfi_def_cfa_offset TO_CALLER - SAVED
	.cfi_offset %rip, -RED_ZONE - 8
	_CET_ENDBR
	pushfq
	.cfi_adjust_cfa_offset 8
	save r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp
	.cfi_rel_offset %rbp, 0
	lea TO_CALLER - 5 * 8(%rsp), %rbp
	save rbp, rbx, rdx, rcx, rax
	mov %rsp, %rbp
	.cfi_def_cfa_register %rbp
	and $-16, %rsp
	cld
	mov TO_PROBE(%rbp), %rdi
	mov %rbp, %rsi
	call usdt_hit
	mov %rbp, %rsp
	.cfi_def_cfa_register %rsp
	restore rax, rcx, rdx, rbx, rbp, rbp
	.cfi_restore %rbp
	restore rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	popfq
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_endproc
	.size usdt_enter, . - usdt_enter

	.section .note.GNU-stack, "", @progbits
