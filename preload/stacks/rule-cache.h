/*
 * Caches each code address's frame rule. Threads and signal handlers share it with no lock: an
 * entry holds a checksum of its address and its content, which a torn or stale entry fails.
 */
#ifndef LTTCTF_PRELOAD_STACKS_RULE_CACHE_H
#define LTTCTF_PRELOAD_STACKS_RULE_CACHE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#include "preload/stacks/cfi.h"

#define RULE_CACHE_BITS 13
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

struct known_frame {
	int32_t cfa_offset;
	int32_t return_offset;
	int32_t fp_offset;
	uint32_t kind : 3;
	uint32_t is_shim : 1;
	uint32_t module : 28; /* bits of its fingerprint */
};

struct rule_cache_entry {
	_Atomic uint64_t check;
	_Atomic uint64_t content[2];
};

extern struct rule_cache_entry rule_cache[1 << RULE_CACHE_BITS]
	__attribute__((visibility("hidden")));

/* `unloads` is the number of modules unloaded so far. */
struct known_frame rule_cache_fill(struct rule_cache_entry *entry, uintptr_t pc, uint64_t unloads);

static inline uint64_t rule_cache_check(uintptr_t pc, uint64_t unloads, const uint64_t content[2])
{
	return pc ^
	       ((content[0] * GOLDEN_RATIO + content[1]) * GOLDEN_RATIO + unloads) * GOLDEN_RATIO;
}

static inline struct known_frame rule_cache_get(uintptr_t pc, uint64_t unloads)
{
	struct rule_cache_entry *entry = &rule_cache[pc * GOLDEN_RATIO >> (64 - RULE_CACHE_BITS)];
	uint64_t check = atomic_load_explicit(&entry->check, memory_order_relaxed);
	uint64_t content[2] = {
		atomic_load_explicit(&entry->content[0], memory_order_relaxed),
		atomic_load_explicit(&entry->content[1], memory_order_relaxed),
	};
	struct known_frame frame;

	if (__builtin_expect(check != rule_cache_check(pc, unloads, content), 0))
		return rule_cache_fill(entry, pc, unloads);
	memcpy(&frame, content, sizeof(frame));
	return frame;
}

#endif
