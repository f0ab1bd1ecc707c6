/*
 * Caches each code address's frame rule. Threads and signal handlers share it with no lock: an
 * entry holds a checksum of its address and its content, which a torn or stale entry fails.
 */
#ifndef LTTCTF_PRELOAD_STACKS_RULE_CACHE_H
#define LTTCTF_PRELOAD_STACKS_RULE_CACHE_H

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#include "liblttctf/shared/cfi/entry.h"

#define RULE_CACHE_BITS 13
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

enum frame_owner {
	OWNER_PROGRAM,
	OWNER_SHIM,
	OWNER_LIBFFI, /* under --call; a walk decides for each frame whose it is */
	OWNER_SHIM_CLOSURE,
};

struct known_frame {
	int32_t cfa_offset;
	int32_t fp_offset;
	int32_t return_offset : RETURN_OFFSET_BITS;
	int32_t bx_offset : 8;
	uint32_t kind : 3;
	uint32_t owner : 2;
	uint32_t module : 27; /* bits of its fingerprint */
};

/* What --call says of the frames that it puts around a function. */
extern struct call_frames {
	const struct link_map *libffi;
	_Atomic uintptr_t closure_pc; /* where a closure's handler returns to */
} call_frames __attribute__((visibility("hidden")));

/* Room to work out a rule, which the stack of a traced call may lack. One walk uses it at a time.
 */
struct rule_scratch {
	struct dl_find_object found;
	struct dl_phdr_info segments;
	struct cfi_machine machine;
};

struct rule_cache_entry {
	_Atomic uint64_t check;
	_Atomic uint64_t content[2];
};

extern struct rule_cache_entry rule_cache[1 << RULE_CACHE_BITS]
	__attribute__((visibility("hidden")));

/* `unloads` is the number of modules unloaded so far. */
struct known_frame rule_cache_fill(struct rule_cache_entry *entry, uintptr_t pc, uint64_t unloads,
				   struct rule_scratch *scratch);

static inline uint64_t rule_cache_check(uintptr_t pc, uint64_t unloads, const uint64_t content[2])
{
	return pc ^
	       ((content[0] * GOLDEN_RATIO + content[1]) * GOLDEN_RATIO + unloads) * GOLDEN_RATIO;
}

static inline struct known_frame rule_cache_get(uintptr_t pc, uint64_t unloads,
						struct rule_scratch *scratch)
{
	struct rule_cache_entry *entry = &rule_cache[pc * GOLDEN_RATIO >> (64 - RULE_CACHE_BITS)];
	uint64_t check = atomic_load_explicit(&entry->check, memory_order_relaxed);
	uint64_t content[2] = {
		atomic_load_explicit(&entry->content[0], memory_order_relaxed),
		atomic_load_explicit(&entry->content[1], memory_order_relaxed),
	};
	struct known_frame frame;

	if (__builtin_expect(check != rule_cache_check(pc, unloads, content), 0))
		return rule_cache_fill(entry, pc, unloads, scratch);
	memcpy(&frame, content, sizeof(frame));
	return frame;
}

#endif
