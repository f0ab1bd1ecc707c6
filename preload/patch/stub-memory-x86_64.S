/* The memory of liblttctf-stubs.so, and its unwinding rules. See stub-layout.h. */
#include "liblttctf/shared/stub-layout.h"

/* From DWARF 5, sections 6.4.2 and 2.5.1. */
#define DEFINE_CFA_EXPRESSION 0x0f
#define VALUE_EXPRESSION 0x16
#define RSP 7
#define RIP 16
#define PUSH_REGISTER(number) 0x70 + number, 0
#define PUSH_SMALL(value) 0x30 + (value)
#define PUSH_INT8(value) 0x09, (value) & 255
#define PUSH_UINT32(value) 0x0c, (value) & 255, (value) >> 8 & 255, (value) >> 16 & 255, (value) >> 24
#define LOAD 0x06
#define LOAD_BYTE 0x94, 1
#define DUPLICATE 0x12
#define SWAP 0x16
#define AND 0x1a
#define MINUS 0x1c
#define TIMES 0x1e
#define PLUS 0x22
#define ADD(value) 0x23, value
#define EQUAL 0x29
#define NOT_EQUAL 0x2e

/*
 * A stub has no frame. But libgcc tells frames apart by their CFA, and gdb takes two equal ones for
 * a loop, so a stub's is a little off, and the caller's stack pointer has a rule of its own.
 */
#define CFA_SKEW 4
#define UNSKEW_SP .cfi_escape VALUE_EXPRESSION, RSP, 2, PUSH_SMALL(CFA_SKEW), MINUS

	.text
	.globl lttctf_stubs
	.type lttctf_stubs, @function
lttctf_stubs:
	.cfi_startproc
	lea lttctf_stub(%rip), %rax
	ret
	.cfi_endproc
	.size lttctf_stubs, . - lttctf_stubs

	/* Linkers put it after .bss, so the tools find it at the end of the module. */
	.section .lttctf_stubs, "aw", @nobits
	.balign 4096
lttctf_stub:
	.cfi_startproc simple
	.cfi_def_cfa %rsp, CFA_SKEW
	UNSKEW_SP
	/* With the byte that stands for this one: (byte != 0) * (byte + the window's address). */
	.cfi_escape VALUE_EXPRESSION, RIP, 24, \
		PUSH_REGISTER(RIP), PUSH_UINT32(STUBS_SIZE), PLUS, LOAD_BYTE, \
		DUPLICATE, PUSH_SMALL(0), NOT_EQUAL, SWAP, \
		PUSH_REGISTER(RIP), PUSH_INT8(-STUB_SIZE), AND, ADD(STUB_CODE_SIZE), LOAD, \
		PLUS, TIMES
	.skip STUBS_SIZE
	.cfi_endproc
	.size lttctf_stub, . - lttctf_stub
	.skip STUBS_SIZE

lttctf_return_stub:
	.cfi_startproc simple
	/* rsp + CFA_SKEW, and 8 more at the ret. */
	.cfi_escape DEFINE_CFA_EXPRESSION, 13, \
		PUSH_REGISTER(RSP), ADD(CFA_SKEW), \
		PUSH_REGISTER(RIP), PUSH_SMALL(RETURN_STUB_SIZE - 1), AND, \
		PUSH_SMALL(RETURN_STUB_RET), EQUAL, PUSH_SMALL(8), TIMES, PLUS
	UNSKEW_SP
	.cfi_escape VALUE_EXPRESSION, RIP, 12, \
		PUSH_REGISTER(RIP), PUSH_INT8(-RETURN_STUB_SIZE), AND, \
		PUSH_UINT32(RETURN_STUBS_SIZE), PLUS, LOAD
	.skip RETURN_STUBS_SIZE
	.cfi_endproc
	.size lttctf_return_stub, . - lttctf_return_stub
	.skip RETURN_STUBS_SIZE

	.section .note.GNU-stack, "", @progbits
