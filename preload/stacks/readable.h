/*
 * Which memory a walk may read. A wrong rule or a corrupt frame can point anywhere, so the kernel
 * is asked about each page. Its answer is remembered only for the stack that the thread was started
 * with, which lasts as long as the thread. Any other page may be gone by the next walk.
 */
#ifndef LTTCTF_PRELOAD_STACKS_READABLE_H
#define LTTCTF_PRELOAD_STACKS_READABLE_H

#include "liblttctf/process/thread-list.h"

#define PAGE_BITS 12
#define OWN_STACK_SIZE_BITS 14

struct readable {
	uintptr_t start;
	uintptr_t end;
};

/* In pages. It is one word, so that a signal handler cannot tear it. */
union own_stack {
	uint64_t word;
	struct {
		uint64_t checked : OWN_STACK_SIZE_BITS; /* from the top down */
		uint64_t size : OWN_STACK_SIZE_BITS;
		uint64_t top : 64 - 2 * OWN_STACK_SIZE_BITS; /* 0 until it has been looked for */
	};
};

extern LTTCTF_THREAD_LOCAL volatile uint64_t own_stack_word __attribute__((visibility("hidden")));

/* The part of the thread's own stack that has been checked. */
static inline struct readable readable_own_stack(void)
{
	union own_stack stack = { own_stack_word };
	uintptr_t top = stack.top;

	return (struct readable){ (top - stack.checked) << PAGE_BITS, top << PAGE_BITS };
}

/* A range that holds the address, or an empty one. Use it for one walk only. */
struct readable readable_around(uintptr_t address);

/* Call it before the thread makes these pages unreadable, since they may be on its stack. */
void readable_forget(const void *start, size_t size);

#endif
