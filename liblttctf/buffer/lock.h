/*
 * The process lock, which guards the runtime's slow paths, and the epoch, a number that tells this
 * process from those it was forked from. Both live in a page that the kernel wipes in a child,
 * however it was made: there the lock is free, and the epoch is 0, which no thread's state has.
 */
#ifndef LTTCTF_BUFFER_LOCK_H
#define LTTCTF_BUFFER_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __x86_64__
#define LTTCTF_LARGEST_PAGE 4096
#else
#define LTTCTF_LARGEST_PAGE 65536
#endif

struct lttctf_fork_page {
	_Alignas(LTTCTF_LARGEST_PAGE) _Atomic uint64_t epoch;
	_Alignas(64) _Atomic uint32_t holder; /* a futex: the tid, and a bit for waiters */
};

extern struct lttctf_fork_page lttctf_fork_page __attribute__((visibility("hidden")));

struct lttctf_lock_guard {
	uint64_t signal_mask;
	int32_t tid;
};

/*
 * Signals stay blocked while the lock is held, so no handler can deadlock on it or jump out. Fails
 * if this thread holds it already, as it may in a fault handler or an interposed libc function.
 */
bool lttctf_lock(struct lttctf_lock_guard *guard);
void lttctf_unlock(const struct lttctf_lock_guard *guard);

/* Frees the lock if a vfork() child was killed while holding it. */
void lttctf_lock_reclaim_from(int32_t tid);

/* Wipes the page in the child of a fork(), for kernels and emulators that do not. */
void lttctf_fork_page_wipe(void);

#endif
