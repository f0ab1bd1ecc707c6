/*
 * System calls for code inside a traced process. They keep errno, are no cancellation points and
 * bypass the shim. Failure is a negative errno value.
 */
#ifndef LTTCTF_SHARED_SYS_H
#define LTTCTF_SHARED_SYS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

/* On x86-64 a nop with this offset follows the instruction, so that the shim leaves it alone. */
#define LTTCTF_OWN_SYSCALL_MARK 0x6c747466

long lttctf_syscall(long number, long a, long b, long c, long d, long e, long f);

#define lttctf_sys(...) LTTCTF_SYS_(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define LTTCTF_SYS_(number, a, b, c, d, e, f, ...) \
	lttctf_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* These two return NULL on failure. */
void *lttctf_map_private(size_t size);
void *lttctf_map_shared(int fd, uint64_t offset, size_t size, int protection);

/* With `in_use`, maps scratch memory in its place, since an interrupted write may resume there. */
void lttctf_unmap(void *start, size_t size, bool in_use);

/* Allocates the pages of part of a shared mapping, so that a store there cannot raise SIGBUS. */
bool lttctf_populate(void *start, size_t size);

/* The size of the largest file that this process can make without SIGXFSZ. */
uint64_t lttctf_file_size_limit(void);

uint64_t lttctf_random(void);

/* Blocks all but the signals that faults raise. Returns the mask to restore. */
uint64_t lttctf_block_signals(void);
void lttctf_restore_signals(uint64_t mask);

static inline uint64_t lttctf_round_up(uint64_t value, uint64_t power_of_two)
{
	return (value + power_of_two - 1) & ~(power_of_two - 1);
}

/* Yama would otherwise allow only our ancestors. */
void lttctf_allow_ptrace_by_peer(long socket);

#endif
