/* Each probe is followed by a label that is reached only through its address. */
#include <stdio.h>
#include <sys/sdt.h>

/* clang-format off */
#define FUNCTION(name, take, jump) \
	int name(void); \
	__asm__(".text\n" #name ": .cfi_startproc\n" take "; xor %eax, %eax; nopl 1(%rax, %rax)\n" \
		STAP_PROBE_ASM(label, name, 4@%eax) \
		"1: inc %eax; cmp $3, %eax; je 2f;" jump "\n2: ret\n .cfi_endproc\n" \
		".pushsection .rodata; .balign 8; 3: .quad 1b; .popsection");

FUNCTION(constant, "mov $1f, %ecx", "jmp *%rcx")
FUNCTION(table_in_register, "mov $3f, %ecx", "jmp *(%rcx)")
FUNCTION(table_with_base, "xor %ecx, %ecx", "jmp *3f(%rcx)")
/* As with __builtin_longjmp(), another function jumps there. */
FUNCTION(from_elsewhere, "lea 1f(%rip), %rcx", "jmp jump_to_rcx")
__asm__("jump_to_rcx: jmp *%rcx");
/* clang-format on */

int main(void)
{
	printf("%d %d %d %d\n", constant(), table_in_register(), table_with_base(),
	       from_elsewhere());
	return 0;
}
