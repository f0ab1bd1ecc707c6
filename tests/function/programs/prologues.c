/* Hand-written functions: each kind of instruction that must move, and each that forbids a jump. */
#include "cases.h"

/* clang-format off */
#define FUNCTION(name, code) \
	long name(long, void *); \
	__asm__(".text\n.balign 16\n.type " #name ", @function\n" #name ":\n.cfi_startproc\n" code \
		"\n.cfi_endproc\n.size " #name ", . - " #name "\n.balign 16\n");
#define PUSH(what) "push " what "\n.cfi_adjust_cfa_offset 8\n"
#define POP(what) "pop " what "\n.cfi_adjust_cfa_offset -8\n"

__attribute__((used)) static long number = 1000;

FUNCTION(moves_load, "mov number(%rip), %rax; add %rdi, %rax; ret")
FUNCTION(moves_compare, "cmpl $1000, number(%rip); sete %al; movzbl %al, %eax; ret")
FUNCTION(moves_branch, "test %edi, %edi; jz 1f; mov $5, %eax; ret; 1: mov $6, %eax; ret")
FUNCTION(moves_call, PUSH("%rbx") "call moves_load\n" POP("%rbx") "inc %rax; ret")
FUNCTION(moves_indirect, PUSH("%rbx") "inc %edi; call *%rsi\n" POP("%rbx") "inc %rax; ret")
FUNCTION(moves_jump, "jmp moves_load")
FUNCTION(moves_padding, "mov %edi, %eax; ret")
FUNCTION(moves_endbr, "endbr64; lea 3(%rdi), %rax; ret")

FUNCTION(stays_loop, "1: dec %rdi; jg 1b; mov %rdi, %rax; ret")
FUNCTION(stays_target, "xor %eax, %eax; 1: add %rdi, %rax; dec %rdi; jg 1b; ret")
FUNCTION(stays_entered, "inc %edi; .Lsecond: lea 1(%rdi), %rax; ret")
FUNCTION(moves_into_other, "add $100, %rdi; {disp32} jmp .Lsecond")
FUNCTION(stays_table, "xor %eax, %eax; 1: inc %eax; dec %edi; js 3f; lea 2f(%rip), %rdx;"
		      "movslq (%rdx), %rcx; add %rdx, %rcx; jmp *%rcx; 3: ret;"
		      ".pushsection .rodata; .balign 4; 2: .long 1b - 2b; .popsection")
FUNCTION(stays_early_call, PUSH("%rbx") "call *%rsi\n" POP("%rbx") "inc %rax; ret")
FUNCTION(stays_jrcxz, "mov %edi, %ecx; jrcxz 1f; inc %ecx; 1: mov %ecx, %eax; ret")
FUNCTION(stays_retpoline, "call 2f; 1: pause; jmp 1b; 2: .cfi_adjust_cfa_offset 8; mov %rsi, (%rsp); ret")

/* As the callers of a static function may, it counts on all that the function leaves alone. */
#define OTHERS "rcx, rdx, rsi, rdi, r8, r9, r10, r11"
#define VECTORS "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15"
FUNCTION(moves_nothing, "nopl 1(%rax, %rax); ret")
FUNCTION(check_registers,
	 "mov %rdi, %rax; .irp r," OTHERS "\n mov %rax, %\\r\n .endr\n"
	 ".irp n," VECTORS "\n movq %rax, %xmm\\n\n .endr\n"
	 "stc; call moves_nothing; adc $0, %rax; clc; call moves_nothing; adc $0, %rax\n"
	 ".irp r," OTHERS "\n add %\\r, %rax\n .endr\n"
	 ".irp n," VECTORS "\n movq %xmm\\n, %rcx; add %rcx, %rax\n .endr\n ret")
/* clang-format on */

int main(void)
{
	long (*const functions[])(long, void *) = {
		moves_load,	  moves_compare,   moves_branch,     moves_call,  moves_indirect,
		moves_jump,	  moves_padding,   moves_endbr,	     stays_loop,  stays_target,
		stays_entered,	  stays_table,	   stays_early_call, stays_jrcxz, stays_retpoline,
		moves_into_other, check_registers,
	};

	for (size_t i = 0; i < sizeof(functions) / sizeof(*functions); i++)
		printf("%ld %ld\n", functions[i](0, moves_padding), functions[i](7, moves_padding));
	return 0;
}
