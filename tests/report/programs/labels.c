/* Leaks from assembly code whose symbol has no size, and from a function with a label inside. */
void unsized(void);

__asm__(".pushsection .text\n"
	"unsized: .cfi_startproc\n"
	"push %rax; .cfi_adjust_cfa_offset 8; mov $77, %edi; call malloc@PLT; pop %rdi; ret\n"
	".cfi_endproc\n"
	".popsection");

int main(void)
{
	__asm__ volatile("inside:");
	unsized();
	return 0;
}
