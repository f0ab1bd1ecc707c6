/* What is known of a thread's registers. */
#ifndef LTTCTF_REMOTE_REGISTERS_H
#define LTTCTF_REMOTE_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/user.h>

/* Registers go by libunwind's numbers. REMOTE_PERF_REGISTERS is for perf's sample_regs_user. */
#if defined(__x86_64__)
enum { REMOTE_BX = 3, REMOTE_FP = 6, REMOTE_SP = 7, REMOTE_PC = 16, REMOTE_REGISTER_COUNT };
#define REMOTE_PERF_REGISTERS UINT64_C(0xff01ff)
#else
enum { REMOTE_BX = 19, REMOTE_FP = 29, REMOTE_SP = 31, REMOTE_PC = 32, REMOTE_REGISTER_COUNT };
#define REMOTE_PERF_REGISTERS UINT64_C(0x1ffffffff)
#endif

/* As { 0 }, none is known. */
struct remote_registers {
	uint64_t known; /* a bit for each */
	uint64_t values[REMOTE_REGISTER_COUNT];
};

static inline void remote_register_set(struct remote_registers *registers, int number,
				       uint64_t value)
{
	registers->known |= UINT64_C(1) << number;
	registers->values[number] = value;
}

static inline bool remote_register_is_known(const struct remote_registers *registers, int number)
{
	return registers->known >> number & 1;
}

/* `values` are the REMOTE_REGISTER_COUNT words that follow a sample's ABI word. */
struct remote_registers remote_registers_from_perf(const uint64_t *values);
struct remote_registers remote_registers_from_ptrace(const struct user_regs_struct *values);

/* What /proc/PID/task/TID/syscall gives. `arguments` has six words, or is NULL outside a call. */
struct remote_registers remote_registers_from_syscall(const uint64_t *arguments, uint64_t sp,
						      uint64_t pc);

#endif
