#include "tools/remote/registers.h"

#define ALL_KNOWN ((UINT64_C(1) << REMOTE_REGISTER_COUNT) - 1)
#define SYSCALL_ARGUMENTS 6

#if defined(__x86_64__)
static const int argument_registers[SYSCALL_ARGUMENTS] = { 5, 4, 1, 10, 8, 9 };

struct remote_registers remote_registers_from_perf(const uint64_t *values)
{
	/* perf has ax, bx, cx, dx, si, di, bp, sp and ip, and then r8 to r15. */
	static const int numbers[REMOTE_REGISTER_COUNT] = { 0, 3, 2,  1,  4,  5,  6,  7, 16,
							    8, 9, 10, 11, 12, 13, 14, 15 };
	struct remote_registers registers = { .known = ALL_KNOWN };

	for (int i = 0; i < REMOTE_REGISTER_COUNT; i++)
		registers.values[numbers[i]] = values[i];
	return registers;
}

struct remote_registers remote_registers_from_ptrace(const struct user_regs_struct *values)
{
	return (struct remote_registers){
		ALL_KNOWN,
		{ values->rax, values->rdx, values->rcx, values->rbx, values->rsi, values->rdi,
		  values->rbp, values->rsp, values->r8, values->r9, values->r10, values->r11,
		  values->r12, values->r13, values->r14, values->r15, values->rip }
	};
}
#else
static const int argument_registers[SYSCALL_ARGUMENTS] = { 0, 1, 2, 3, 4, 5 };

struct remote_registers remote_registers_from_perf(const uint64_t *values)
{
	struct remote_registers registers = { .known = ALL_KNOWN };

	for (int i = 0; i < REMOTE_REGISTER_COUNT; i++)
		registers.values[i] = values[i];
	return registers;
}

/* On aarch64 both give x0 to x30, sp and pc. */
struct remote_registers remote_registers_from_ptrace(const struct user_regs_struct *values)
{
	return remote_registers_from_perf((const uint64_t *)values);
}
#endif

struct remote_registers remote_registers_from_syscall(const uint64_t *arguments, uint64_t sp,
						      uint64_t pc)
{
	struct remote_registers registers = { 0 };

	/* vfork() keeps its return address in one of these. */
	for (int i = 0; arguments && i < SYSCALL_ARGUMENTS; i++)
		remote_register_set(&registers, argument_registers[i], arguments[i]);
	remote_register_set(&registers, REMOTE_SP, sp);
	remote_register_set(&registers, REMOTE_PC, pc);
	return registers;
}
