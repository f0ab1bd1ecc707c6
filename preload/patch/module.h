/*
 * A loaded module while its code is being rewritten. Jumps are only listed at first, and all are
 * written at the end, so whoever reads the code meanwhile sees the original.
 */
#ifndef LTTCTF_PRELOAD_PATCH_MODULE_H
#define LTTCTF_PRELOAD_PATCH_MODULE_H

#include "preload/elf/segments.h"

#define PATCH_JUMP_SIZE 5

/* Whole instructions, which a jump is to replace. */
struct patch_window {
	uintptr_t start;
	uintptr_t end;
};

struct patch_jump {
	struct patch_window window;
	uintptr_t stub;
};

/* What is known of each byte of code. */
enum patch_mark {
	MARK_INSTRUCTION = 1, /* one starts here */
	MARK_TARGET = 2, /* control may arrive here from elsewhere than the instruction before */
	MARK_REPLACED = 4,
	MARK_JUMP = 8, /* one of ours starts here */
	MARK_SCANNED = 16, /* these two are on a function's first byte */
	MARK_UNCLEAR = 32, /* some of its targets cannot be found */
};

/* Memory that is unmapped with the module. */
struct patch_memory {
	struct patch_memory *next;
	size_t size;
};

struct patch_module {
	const struct link_map *object;
	struct dl_phdr_info segments;
	struct address_range range;
	const char *path;
	bool may_be_running; /* in another thread, so nothing can be patched */

	/* The rest is for this folder alone. */
	struct address_range code;
	uint8_t *marks;
	bool has_far_targets;
	struct patch_jump *jumps;
	size_t jump_count;
	size_t jump_capacity;
	struct address_range open_stubs; /* what is left of the writable pages */
	uintptr_t open_stubs_start;
	bool open_stubs_unwind;
	bool stubs_failed;
	struct patch_memory *memory;
};

static inline bool patch_is_code(const Elf64_Phdr *segment)
{
	return segment->p_type == PT_LOAD && (segment->p_flags & PF_X) && (segment->p_flags & PF_R);
}

/* Zeroed memory that lasts until the module is unloaded, or NULL. Each call maps pages. */
void *patch_module_alloc(struct patch_module *module, size_t size);

/* The segment with these PF_ flags that holds the address, or an empty range. */
struct address_range patch_module_segment(const struct patch_module *module, uintptr_t address,
					  uint32_t flags);

/* The marks of an address, or NULL if it is not in the module's code or there is no memory. */
uint8_t *patch_module_marks(struct patch_module *module, uintptr_t address);

/* Lists a jump. It fails if the module may be running, or if there is no memory. */
bool patch_module_add_jump(struct patch_module *module, struct patch_window window, uintptr_t stub);

/* The listed jump that starts there, or NULL. */
const struct patch_jump *patch_module_jump_at(struct patch_module *module, uintptr_t address);

/* Writes all the listed jumps, or none. Their stubs must be executable by now. */
bool patch_module_write(struct patch_module *module);

/* These free what was needed only for patching, and what was kept for the module's lifetime. */
void patch_module_close(struct patch_module *module);
void patch_memory_free(struct patch_memory *memory);

#endif
