/*
 * A walk's outcome rests on a few words of the stack. A trail lists them, so that the same stack is
 * known again by comparing words, which the processor does side by side, where a walk is a chain.
 */
#ifndef LTTCTF_PRELOAD_STACKS_WALK_CACHE_H
#define LTTCTF_PRELOAD_STACKS_WALK_CACHE_H

#include <stdbool.h>
#include <stdint.h>

#define TRAIL_WORDS 80

struct trail {
	uint32_t id; /* of the stack; 0 while the trail is not whole */
	uint32_t count; /* above TRAIL_WORDS if the walk cannot be repeated this way */
	uintptr_t sp;
	uintptr_t fp; /* 0 unless the walk used it */
	uint64_t conditions; /* all else that the id rests on */
	uintptr_t highest;
	uint32_t offsets[TRAIL_WORDS]; /* from sp, in the order that the walk needed them */
	uintptr_t words[TRAIL_WORDS];
};

static inline void trail_spoil(struct trail *trail)
{
	trail->count = TRAIL_WORDS + 1;
}

static inline void trail_add(struct trail *trail, uintptr_t address, uintptr_t word)
{
	if (trail->count >= TRAIL_WORDS || address - trail->sp > UINT32_MAX) {
		trail_spoil(trail);
		return;
	}
	trail->offsets[trail->count] = address - trail->sp;
	trail->words[trail->count++] = word;
	trail->highest = address > trail->highest ? address : trail->highest;
}

/* The words must be readable. */
static inline bool trail_holds(const struct trail *trail)
{
#pragma GCC unroll 8
	for (uint32_t i = 0; i < trail->count; i++) {
		if (*(const uintptr_t *)(trail->sp + trail->offsets[i]) != trail->words[i])
			return false;
	}
	return true;
}

#endif
