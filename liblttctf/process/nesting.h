/*
 * Gives each write the first level of rings that no interrupted write is using. A write that was
 * left by siglongjmp() never ends, so it is recognised by where on the stack it was.
 */
#ifndef LTTCTF_PROCESS_NESTING_H
#define LTTCTF_PROCESS_NESTING_H

#include "liblttctf/process/thread.h"

struct lttctf_write {
	struct lttctf_thread *thread;
	unsigned int level;
};

/* `stack` is an address in the caller's frame. Fails when the event can be given no level. */
bool lttctf_write_begin(struct lttctf_write *write, uintptr_t stack);

static inline void lttctf_level_enter(struct lttctf_thread *thread, unsigned int level,
				      uintptr_t stack)
{
	thread->writing[level] = stack;
	/* Pairs with a signal handler's read of `writing`, on this same thread. */
	atomic_signal_fence(memory_order_seq_cst);
}

static inline void lttctf_level_leave(struct lttctf_thread *thread, unsigned int level)
{
	atomic_signal_fence(memory_order_seq_cst);
	thread->writing[level] = 0;
}

#endif
