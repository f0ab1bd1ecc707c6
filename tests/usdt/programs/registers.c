/* Probes in assembly code. It fails if one changes a register, a flag or the red zone. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/sdt.h>

struct state {
	uint64_t general[15];
	uint64_t flags;
	uint64_t red_zone[16];
	uint64_t vectors[16][2];
} before, after;

#define GENERAL "rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15"
#define SIXTEEN "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15"
#define STATUS_AND_DIRECTION 0xcd5

/* clang-format off */
__asm__(".text\n"
	"run_probes: .cfi_startproc\n"
	".irp r, rbx, rbp, r12, r13, r14, r15\n push %\\r\n .cfi_adjust_cfa_offset 8\n .endr\n"
	"push before + 120(%rip)\n popf\n"
	".irp i, " SIXTEEN "\n"
	"	mov before + 128 + 8 * \\i(%rip), %rax\n mov %rax, 8 * \\i - 128(%rsp)\n"
	"	movdqu before + 256 + 16 * \\i(%rip), %xmm\\i\n"
	".endr\n"
	".set at, 0\n .irp r, " GENERAL "\n mov before + at(%rip), %\\r\n .set at, at + 8\n .endr\n"
	STAP_PROBE_ASM(asm, first, 8@%r15 8@-128(%rsp) 1@%ah)
	STAP_PROBE_ASM(asm, second, 8@%rdi)
	".set at, 0\n .irp r, " GENERAL "\n mov %\\r, after + at(%rip)\n .set at, at + 8\n .endr\n"
	".irp i, " SIXTEEN "\n"
	"	mov 8 * \\i - 128(%rsp), %rax\n mov %rax, after + 128 + 8 * \\i(%rip)\n"
	"	movdqu %xmm\\i, after + 256 + 16 * \\i(%rip)\n"
	".endr\n"
	"pushf\n pop after + 120(%rip)\n cld\n"
	/* Jumps arrive just before and just after this one. */
	"jz 1f\n js 2f\n"
	"1:" STAP_PROBE_ASM(asm, cramped, 8@%rdi)
	"2:" STAP_PROBE_ASM(asm, vague, 8@%xmm0 -4@$7)
	".irp r, r15, r14, r13, r12, rbp, rbx\n pop %\\r\n .cfi_adjust_cfa_offset -8\n .endr\n"
	"ret\n .cfi_endproc\n");
/* clang-format on */

void run_probes(void);

int main(void)
{
	/* The first round takes the slow path, and the second the fast one. */
	for (int round = 0; round < 2; round++) {
		for (size_t i = 0; i < sizeof(before) / sizeof(uint64_t); i++)
			((uint64_t *)&before)[i] = 0x300 + i;
		before.general[5] = (uintptr_t) "text";
		before.flags = round ? STATUS_AND_DIRECTION : 0;
		run_probes();
		after.flags &= STATUS_AND_DIRECTION;
		if (memcmp(&before, &after, sizeof(before)) != 0)
			return 1;
	}
	return 0;
}
