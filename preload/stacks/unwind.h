/*
 * Walks the calling thread's stack without frame pointers. It takes no lock, heap or descriptor and
 * reads only memory that it has found to be there, so it is safe wherever a wrapper can be called.
 */
#ifndef LTTCTF_PRELOAD_STACKS_UNWIND_H
#define LTTCTF_PRELOAD_STACKS_UNWIND_H

#include "preload/stacks/rule-cache.h"
#include "preload/stacks/walk-cache.h"

struct registers {
	uintptr_t pc;
	uintptr_t sp;
	uintptr_t fp;
};

struct walk {
	uint64_t hash[2]; /* of the frames and their modules */
	unsigned int count;
	bool is_truncated; /* by the depth limit, or by a frame that has no rule */
};

/* They are valid until the calling function returns. */
static inline __attribute__((always_inline)) struct registers registers_here(void)
{
	struct registers here = { 0 };

#if defined(__x86_64__)
	__asm__ volatile("mov %%rbp, %2\nmov %%rsp, %1\nlea 0(%%rip), %0"
			 : "=a"(here.pc), "=c"(here.sp), "=d"(here.fp)
			 :
			 : "rbx"); /* so that the frame's rule says where it is saved */
#elif defined(__aarch64__)
	__asm__ volatile("mov %2, x29\nmov %1, sp\nadr %0, ."
			 : "=r"(here.pc), "=r"(here.sp), "=r"(here.fp)
			 :
			 : "x30");
#endif
	return here;
}

/*
 * Leaves out the shim's own frames, and those that --call adds. With `frames`, stores up to `depth`
 * return addresses there. With `cached`, fills in all of that but its id and context.
 */
struct walk unwind(const struct registers *start, unsigned int depth, uintptr_t *frames,
		   struct cached_walk *cached, struct rule_scratch *scratch);

/* Whether a walk from `start`, whose pc must be the cached walk's, would find the same frames. */
bool unwind_would_repeat(const struct registers *start, const struct cached_walk *cached);

#endif
