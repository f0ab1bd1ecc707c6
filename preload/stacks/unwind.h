/*
 * Walks the calling thread's stack without frame pointers. It takes no lock, heap or descriptor and
 * reads only memory that it has found to be there, so it is safe wherever a wrapper can be called.
 */
#ifndef LTTCTF_PRELOAD_STACKS_UNWIND_H
#define LTTCTF_PRELOAD_STACKS_UNWIND_H

#include "preload/stacks/readable.h"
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

/* As cached_walk_compare(), for words that may not be readable. */
uint32_t unwind_compare_on_other_stack(const struct cached_walk *cached, uintptr_t *found);

/*
 * Whether a walk from `start`, whose pc and sp must be the cached walk's, would find the same
 * frames. If not, `difference` is a hash of the first word that would lead it elsewhere.
 */
static inline bool unwind_would_repeat(const struct registers *start,
				       const struct cached_walk *cached, uint64_t *difference)
{
	struct readable own = readable_own_stack();
	uintptr_t found = 0;
	uint32_t at;

	if (cached->fp && cached->fp != start->fp) {
		*difference = start->fp;
		return false;
	}
	at = __builtin_expect(cached->sp < own.start || cached->highest >= own.end, 0) ?
		     unwind_compare_on_other_stack(cached, &found) :
		     cached_walk_compare(cached, &found);
	*difference = found ^ (uint64_t)at << 56;
	return at == cached->count;
}

#endif
