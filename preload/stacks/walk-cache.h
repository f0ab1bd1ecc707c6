/*
 * The result of a walk depends on a few words of the stack. A cached walk lists them, so the same
 * stack is recognised by comparing words. The processor does that in parallel, unlike unwinding.
 */
#ifndef LTTCTF_PRELOAD_STACKS_WALK_CACHE_H
#define LTTCTF_PRELOAD_STACKS_WALK_CACHE_H

#include <stdbool.h>
#include <stdint.h>

#define CACHED_WALK_WORDS 80

struct cached_walk {
	uint32_t id; /* of the stack; 0 while the entry is incomplete */
	uint32_t count; /* above CACHED_WALK_WORDS if the walk cannot be cached */
	uint64_t path; /* a hash of how a search comes to it */
	uintptr_t sp;
	uintptr_t fp; /* 0 unless the walk used it */
	uint64_t context; /* everything else that the id depends on */
	uintptr_t highest;
	uint32_t offsets[CACHED_WALK_WORDS]; /* from sp, in the order that the walk needed them */
	uintptr_t words[CACHED_WALK_WORDS];
};

static inline void cached_walk_invalidate(struct cached_walk *cached)
{
	cached->count = CACHED_WALK_WORDS + 1;
}

static inline void cached_walk_add(struct cached_walk *cached, uintptr_t address, uintptr_t word)
{
	if (cached->count >= CACHED_WALK_WORDS || address - cached->sp > UINT32_MAX) {
		cached_walk_invalidate(cached);
		return;
	}
	cached->offsets[cached->count] = address - cached->sp;
	cached->words[cached->count++] = word;
	cached->highest = address > cached->highest ? address : cached->highest;
}

/* The index of the first word that differs, or the count. The words must be readable. */
static inline uint32_t cached_walk_compare(const struct cached_walk *cached, uintptr_t *found)
{
#pragma GCC unroll 8
	for (uint32_t i = 0; i < cached->count; i++) {
		uintptr_t word = *(const uintptr_t *)(cached->sp + cached->offsets[i]);

		if (word != cached->words[i]) {
			*found = word;
			return i;
		}
	}
	return cached->count;
}

#endif
