#include "preload/stacks/unwind.h"

#include <ucontext.h>

#include "liblttctf/process/thread-list.h"
#include "preload/base/safe-read.h"
#include "preload/image/modules.h"
#include "preload/stacks/rule-cache.h"

#define PAGE_BITS 12
#define PAGE_COUNT_BITS 19

/* A word further than this from the readable range counts as being on another stack. */
#define LARGEST_FRAME ((uintptr_t)1 << 20)

/* Limits a walk through the shim's own frames, which do not count towards the depth. */
#define MAX_SHIM_FRAMES 256

struct readable {
	uintptr_t start;
	uintptr_t end;
};

/* The pages last found readable, in one word so that a signal handler cannot tear it. */
static LTTCTF_THREAD_LOCAL uint64_t remembered_pages;

static struct readable last_readable(void)
{
	uint64_t pages = remembered_pages;
	uintptr_t start = pages >> PAGE_COUNT_BITS << PAGE_BITS;

	return (struct readable){ start,
				  start + ((pages & ((1 << PAGE_COUNT_BITS) - 1)) << PAGE_BITS) };
}

static __attribute__((noinline)) bool extend_readable(struct readable *known, uintptr_t address)
{
	struct readable page = { address >> PAGE_BITS << PAGE_BITS, 0 };
	struct readable wider = *known;
	struct readable added;

	page.end = page.start + (1 << PAGE_BITS);
	if (page.start >= known->end && page.start - known->end < LARGEST_FRAME) {
		added = (struct readable){ known->end, page.end };
		wider.end = page.end;
	} else {
		added = (struct readable){ page.start, known->start };
		wider.start = page.start;
	}
	if (added.end - added.start > LARGEST_FRAME ||
	    !safe_can_read((void *)added.start, added.end - added.start)) {
		if (!safe_can_read((void *)page.start, 1))
			return false;
		wider = page;
	}
	*known = wider;
	remembered_pages = wider.start >> PAGE_BITS << PAGE_COUNT_BITS |
			   ((wider.end - wider.start) >> PAGE_BITS & ((1 << PAGE_COUNT_BITS) - 1));
	return true;
}

static inline bool load(struct readable *known, uintptr_t address, uintptr_t *value)
{
	if (address % sizeof(*value) || (address - known->start >= known->end - known->start &&
					 !extend_readable(known, address)))
		return false;
	*value = *(const uintptr_t *)address;
	return true;
}

/*
 * A call seldom leaves its return address at the start of a page. But the code that starts a
 * coroutine may claim one there, just above its stack, in a page that has gone since we saw it.
 */
static inline bool load_return_address(struct readable *known, uintptr_t address, uintptr_t *value)
{
	if (__builtin_expect(address % (1 << PAGE_BITS) == 0, 0) &&
	    !safe_can_read((void *)address, sizeof(*value)))
		return false;
	return load(known, address, value);
}

static inline uintptr_t strip_signature(uintptr_t address)
{
#ifdef __aarch64__
	register uintptr_t link __asm__("x30") = address;

	__asm__("hint 7" : "+r"(link)); /* xpaclri */
	address = link;
#endif
	return address;
}

static __attribute__((noinline)) bool step_over_signal(struct readable *known, uintptr_t sp,
						       struct registers *at)
{
#ifdef __x86_64__
	uintptr_t saved = sp + offsetof(ucontext_t, uc_mcontext.gregs);
	bool is_read = load(known, saved + REG_RIP * sizeof(greg_t), &at->pc) &&
		       load(known, saved + REG_RBP * sizeof(greg_t), &at->fp) &&
		       load(known, saved + REG_RSP * sizeof(greg_t), &at->sp);

	/* Like a return address, the pc must point just past its instruction. */
	at->pc++;
	return is_read;
#else
	(void)known;
	(void)sp;
	(void)at;
	return false;
#endif
}

/* `fp_address` is where the frame pointer was read, or 0 if it is still the initial one. */
static inline void cache_use_of_fp(struct cached_walk *cached, uintptr_t fp_address, uintptr_t fp)
{
	if (fp_address)
		cached_walk_add(cached, fp_address, fp);
	else if (fp)
		cached->fp = fp;
	else
		cached_walk_invalidate(cached);
}

static inline bool step(struct readable *known, struct registers *at, struct known_frame frame,
			struct cached_walk *cached, uintptr_t *fp_address)
{
	uintptr_t cfa = (frame.kind == FRAME_FROM_SP ? at->sp : at->fp) + frame.cfa_offset;

	if (cached && frame.kind != FRAME_FROM_SP)
		cache_use_of_fp(cached, *fp_address, at->fp);
	if (frame.kind == FRAME_REALIGNED) {
		uintptr_t cfa_address = cfa;

		*fp_address = at->fp;
		if (!load(known, cfa, &cfa) || !load(known, at->fp, &at->fp))
			return false;
		if (cached)
			cached_walk_add(cached, cfa_address, cfa);
	} else if (frame.fp_offset) {
		*fp_address = cfa + frame.fp_offset;
		if (!load(known, *fp_address, &at->fp))
			return false;
	}
	if (cfa <= at->sp || !load_return_address(known, cfa + frame.return_offset, &at->pc))
		return false;
	if (cached)
		cached_walk_add(cached, cfa + frame.return_offset, at->pc);
	at->pc = strip_signature(at->pc);
	at->sp = cfa;
	return true;
}

static inline void add_to_hash(struct walk *walk, uintptr_t pc, uint32_t module)
{
	uint64_t word = pc ^ (uint64_t)module << 36;
	uint64_t first = (walk->hash[0] ^ word) * GOLDEN_RATIO;
	uint64_t second = (walk->hash[1] + pc + module) * UINT64_C(0xd6e8feb86659fd93);

	walk->hash[0] = first ^ first >> 32;
	walk->hash[1] = second ^ second >> 29;
}

struct walk unwind(const struct registers *start, unsigned int depth, uintptr_t *frames,
		   struct cached_walk *cached)
{
	uint64_t unloads = atomic_load_explicit(&modules_unloaded, memory_order_relaxed);
	struct walk walk = { .is_truncated = true };
	struct readable known = last_readable();
	struct registers at = *start;
	uintptr_t fp_address = 0;
	/* A walk that meets a signal frame or code with no rule may end differently next time. */
	bool is_repeatable = false;

	if (cached) {
		cached->sp = cached->highest = at.sp;
		cached->fp = cached->count = 0;
		/* Extend the readable range down to the stack pointer. */
		load(&known, at.sp, &(uintptr_t){ 0 });
	}
	for (unsigned int steps = depth + MAX_SHIM_FRAMES; steps && at.pc; steps--) {
		struct known_frame frame = rule_cache_get(at.pc - 1, unloads);

		if (!frame.is_shim) {
			is_repeatable = walk.count == depth;
			if (is_repeatable)
				break;
			if (frames)
				frames[walk.count] = at.pc;
			walk.count++;
			add_to_hash(&walk, at.pc, frame.module);
		}
		if (__builtin_expect(frame.kind >= FRAME_FROM_SP, 1)) {
			if (!step(&known, &at, frame, cached, &fp_address))
				break;
		} else {
			/* A copy, so that the loop can keep its own in registers. */
			struct registers interrupted = { 0 };

			walk.is_truncated = frame.kind != FRAME_OUTERMOST;
			is_repeatable = !walk.is_truncated;
			if (cached && walk.is_truncated)
				cached_walk_invalidate(cached);
			if (frame.kind != FRAME_SIGNAL ||
			    !step_over_signal(&known, at.sp, &interrupted))
				break;
			at = interrupted;
		}
		/* Without this gcc pairs them in a vector register, which slows every step. */
		__asm__("" : "+r"(at.pc), "+r"(at.sp));
	}
	if (cached && !is_repeatable)
		cached_walk_invalidate(cached);
	return walk;
}

bool unwind_would_repeat(const struct registers *start, const struct cached_walk *cached)
{
	struct readable known = last_readable();

	return cached->sp == start->sp && (!cached->fp || cached->fp == start->fp) &&
	       cached->sp >= known.start && cached->highest < known.end &&
	       cached_walk_matches(cached);
}
