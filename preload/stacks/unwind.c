#include "preload/stacks/unwind.h"

#include <ucontext.h>

#include "preload/image/modules.h"
#include "preload/patch/origin.h"
#include "preload/stacks/readable.h"

/* Limits a walk through the shim's own frames, which do not count towards the depth. */
#define MAX_SHIM_FRAMES 256
/* ffi_call() is three deep. */
#define MAX_LIBFFI_FRAMES 8

/* A frame's registers. rbx is seldom needed, so only the place where it was saved is followed. */
struct position {
	uintptr_t pc;
	uintptr_t sp;
	uintptr_t fp;
	uintptr_t fp_address; /* 0 while the frame pointer is the initial one */
	uintptr_t bx_address; /* odd if it is unknown, so that load() refuses it */
};

static inline bool load(struct readable *known, uintptr_t address, uintptr_t *value)
{
	if (address % sizeof(*value))
		return false;
	if (__builtin_expect(address - known->start >= known->end - known->start, 0)) {
		*known = readable_around(address);
		if (!known->end)
			return false;
	}
	*value = *(const uintptr_t *)address;
	return true;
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

static inline bool step_over_signal(struct readable *known, struct position *at)
{
#ifdef __x86_64__
	uintptr_t saved = at->sp + offsetof(ucontext_t, uc_mcontext.gregs);
	bool is_read = load(known, saved + REG_RIP * sizeof(greg_t), &at->pc) &&
		       load(known, saved + REG_RBP * sizeof(greg_t), &at->fp) &&
		       load(known, saved + REG_RSP * sizeof(greg_t), &at->sp);

	at->bx_address = saved + REG_RBX * sizeof(greg_t);
	/* Like a return address, the pc must point just past its instruction. */
	at->pc++;
	return is_read;
#else
	(void)known;
	(void)at;
	return false;
#endif
}

/* Also lists the word among those that the walk depends on. */
static inline bool load_and_cache(struct readable *known, uintptr_t address, uintptr_t *value,
				  struct cached_walk *cached)
{
	if (!load(known, address, value))
		return false;
	if (cached)
		cached_walk_add(cached, address, *value);
	return true;
}

static inline void cache_use_of_fp(struct cached_walk *cached, const struct position *at)
{
	if (at->fp_address)
		cached_walk_add(cached, at->fp_address, at->fp);
	else if (at->fp)
		cached->fp = at->fp;
	else
		cached_walk_invalidate(cached);
}

static inline __attribute__((always_inline)) bool step(struct readable *known, struct position *at,
						       struct known_frame frame,
						       struct cached_walk *cached)
{
	uintptr_t cfa = at->sp;

	if (__builtin_expect(frame.kind == FRAME_FROM_BX, 0)) {
		if (!load_and_cache(known, at->bx_address, &cfa, cached))
			return false;
	} else if (frame.kind != FRAME_FROM_SP) {
		cfa = at->fp;
		if (cached)
			cache_use_of_fp(cached, at);
	}
	cfa += frame.cfa_offset;
	if (frame.kind == FRAME_REALIGNED) {
		at->fp_address = at->fp;
		if (!load_and_cache(known, cfa, &cfa, cached) || !load(known, at->fp, &at->fp))
			return false;
	} else if (frame.fp_offset) {
		at->fp_address = cfa + frame.fp_offset;
		if (!load(known, at->fp_address, &at->fp))
			return false;
	}
	if (frame.bx_offset)
		at->bx_address = cfa + frame.bx_offset;
	if (cfa <= at->sp || !load_and_cache(known, cfa + frame.return_offset, &at->pc, cached))
		return false;
	at->pc = strip_signature(at->pc);
	at->sp = cfa;
	return true;
}

/* The program may use libffi too, so its frames are the shim's only if the shim called them. */
static __attribute__((noinline)) bool is_called_by_shim(uintptr_t pc, uintptr_t sp, uintptr_t fp,
							uint64_t unloads,
							struct rule_scratch *scratch)
{
	struct readable known = readable_own_stack();
	struct position at = { pc, sp, fp, 0, BX_IS_LOST };

	for (int i = 0; i < MAX_LIBFFI_FRAMES; i++) {
		struct known_frame frame = rule_cache_get(at.pc - 1, unloads, scratch);

		if (frame.owner != OWNER_LIBFFI)
			return frame.owner == OWNER_SHIM;
		if (frame.kind < FRAME_FROM_SP || !step(&known, &at, frame, NULL))
			break;
	}
	return false;
}

/* A closure has two frames, which are the shim's if its handler is. */
static inline enum frame_owner owner_in_libffi(const struct position *at, enum frame_owner inner,
					       uint64_t unloads, struct rule_scratch *scratch)
{
	if (inner == OWNER_SHIM &&
	    at->pc == atomic_load_explicit(&call_frames.closure_pc, memory_order_relaxed))
		return OWNER_SHIM_CLOSURE;
	if (inner == OWNER_SHIM_CLOSURE ||
	    is_called_by_shim(at->pc, at->sp, at->fp, unloads, scratch))
		return OWNER_SHIM;
	return OWNER_PROGRAM;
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
		   struct cached_walk *cached, struct rule_scratch *scratch)
{
	uint64_t unloads = atomic_load_explicit(&modules_unloaded, memory_order_relaxed);
	struct walk walk = { .is_truncated = true };
	struct readable known = readable_own_stack();
	struct position at = { start->pc, start->sp, start->fp, 0, BX_IS_LOST };
	enum frame_owner owner = OWNER_SHIM;
	/* A walk that meets a signal frame or code with no rule may end differently next time. */
	bool is_repeatable = false;

	if (cached) {
		cached->sp = cached->highest = at.sp;
		cached->fp = cached->count = 0;
		/* Extend the readable range down to the stack pointer. */
		load(&known, at.sp, &(uintptr_t){ 0 });
	}
	for (unsigned int steps = depth + MAX_SHIM_FRAMES; steps && at.pc; steps--) {
		struct known_frame frame;

		if (__builtin_expect(stub_library_holds(at.pc), 0)) {
			at.pc = stub_origin(at.pc, &at.sp);
			if (!at.pc)
				break;
		}
		frame = rule_cache_get(at.pc - 1, unloads, scratch);
		owner = __builtin_expect(frame.owner == OWNER_LIBFFI, 0) ?
				owner_in_libffi(&at, owner, unloads, scratch) :
				frame.owner;
		if (owner == OWNER_PROGRAM) {
			is_repeatable = walk.count == depth;
			if (is_repeatable)
				break;
			if (frames)
				frames[walk.count] = at.pc;
			walk.count++;
			add_to_hash(&walk, at.pc, frame.module);
		}
		if (__builtin_expect(frame.kind >= FRAME_FROM_SP, 1)) {
			if (!step(&known, &at, frame, cached))
				break;
		} else {
			walk.is_truncated = frame.kind != FRAME_OUTERMOST;
			is_repeatable = !walk.is_truncated;
			if (cached && walk.is_truncated)
				cached_walk_invalidate(cached);
			if (frame.kind != FRAME_SIGNAL || !step_over_signal(&known, &at))
				break;
		}
		/* Without this gcc pairs them in a vector register, which slows every step. */
		__asm__("" : "+r"(at.pc), "+r"(at.sp));
	}
	if (cached && !is_repeatable)
		cached_walk_invalidate(cached);
	return walk;
}

uint32_t unwind_compare_on_other_stack(const struct cached_walk *cached, uintptr_t *found)
{
	struct readable known = { 0 };
	uint32_t i = 0;

	while (i < cached->count && load(&known, cached->sp + cached->offsets[i], found) &&
	       *found == cached->words[i])
		i++;
	return i;
}
