/*
 * What runs in the place of a `syscall` instruction. A stub jumps to an entry with the place to go
 * on at in rcx, and in r11 the address in the original code that unwinders are to see. The kernel
 * overwrites those two anyway. Every other register, the flags and the red zone are kept.
 */
#ifndef LTTCTF_PRELOAD_SYSCALLS_HOOK_H
#define LTTCTF_PRELOAD_SYSCALLS_HOOK_H

#include <stdint.h>

/*
 * A call that needs the program's own stack pointer is left to the stub. The first entry then goes
 * on this many bytes early, where the stub has a `syscall` and a jump to the second entry.
 */
#define HOOK_IN_PLACE_SIZE 22

__attribute__((visibility("hidden"))) void syscall_entry(void);
__attribute__((visibility("hidden"))) void syscall_entry_after(void);

/*
 * Since 2.41, glibc cancels a thread only if it finds the program counter inside one function,
 * which makes the system call. That function is left as it is, and its callers call this instead.
 */
typedef long cancellable_call(volatile int *state, long number, long a, long b, long c, long d,
			      long e, long f);
cancellable_call hook_cancellable;
extern cancellable_call *hook_real_cancellable __attribute__((visibility("hidden")));

#endif
