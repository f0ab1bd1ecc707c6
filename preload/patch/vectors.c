#include "preload/patch/vectors.h"

#include <cpuid.h>

/* x87, SSE, AVX and the three parts of AVX-512. Nothing that we call touches any other. */
#define COMPONENTS 0xe7
#define LEGACY_SIZE 512
#define HEADER_SIZE 64
#define XSAVE_LEAF 0xd
#define HAS_XSAVEC 2

enum { USE_FXSAVE, USE_XSAVE, USE_XSAVEC };

__attribute__((used)) static uint64_t vectors_size = LEGACY_SIZE + HEADER_SIZE;
__attribute__((used)) static uint32_t vectors_method;

void patch_vectors_init(void)
{
	unsigned int a, b, c, d;

	__cpuid(1, a, b, c, d);
	if (!(c & bit_OSXSAVE))
		return;
	__cpuid_count(XSAVE_LEAF, 1, a, b, c, d);
	vectors_method = a & HAS_XSAVEC ? USE_XSAVEC : USE_XSAVE;
	for (unsigned int component = 2; COMPONENTS >> component; component++) {
		if (!(COMPONENTS >> component & 1))
			continue;
		__cpuid_count(XSAVE_LEAF, component, a, b, c, d);
		if (a + b > vectors_size)
			vectors_size = a + b;
	}
}

/*
 * XSAVEC leaves out registers that are in their initial state, so xmm0 to xmm7 are stored by hand.
 * XRSTOR faults unless the unused part of the header is zero.
 */
/* clang-format off */
__asm__(".pushsection .text\n"
	".globl patch_call_keeping_vectors\n"
	".hidden patch_call_keeping_vectors\n"
	".type patch_call_keeping_vectors, @function\n"
	"patch_call_keeping_vectors:\n"
	"	.cfi_startproc\n"
	"	push %rbp\n"
	"	.cfi_def_cfa_offset 16\n"
	"	.cfi_offset %rbp, -16\n"
	"	mov %rsp, %rbp\n"
	"	.cfi_def_cfa_register %rbp\n"
	"	sub vectors_size(%rip), %rsp\n"
	"	and $-64, %rsp\n"
	"	xor %edx, %edx\n"
	"	.irp offset, 512, 520, 528, 536, 544, 552, 560, 568\n"
	"	mov %rdx, \\offset(%rsp)\n"
	"	.endr\n"
	"	.irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"
	"	movaps %xmm\\number, 160 + 16 * \\number(%rsp)\n"
	"	.endr\n"
	"	mov $0xe7, %eax\n"
	"	cmpl $1, vectors_method(%rip)\n"
	"	ja 2f\n"
	"	je 1f\n"
	"	fxsave64 (%rsp)\n"
	"	jmp 3f\n"
	"1:	xsave64 (%rsp)\n"
	"	jmp 3f\n"
	"2:	xsavec64 (%rsp)\n"
	"3:	mov %rdi, %rax\n"
	"	mov %rsi, %rdi\n"
	"	mov %rsp, %rsi\n"
	"	call *%rax\n"
	"	cmpl $0, vectors_method(%rip)\n"
	"	je 4f\n"
	"	mov $0xe7, %eax\n"
	"	xor %edx, %edx\n"
	"	xrstor64 (%rsp)\n"
	"	jmp 5f\n"
	"4:	fxrstor64 (%rsp)\n"
	"5:	leave\n"
	"	.cfi_def_cfa %rsp, 8\n"
	"	.cfi_restore %rbp\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".size patch_call_keeping_vectors, . - patch_call_keeping_vectors\n"
	".popsection\n");
/* clang-format on */
