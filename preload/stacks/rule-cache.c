#include "preload/stacks/rule-cache.h"

#include "preload/elf/segments.h"
#include "preload/image/modules.h"

#define LOADER_ENTRY_SIZE 256

struct rule_cache_entry rule_cache[1 << RULE_CACHE_BITS];
struct call_frames call_frames;

/* The loader runs the libraries' constructors from its entry code, which may have no rule. */
static bool is_loaders_entry(const struct dl_find_object *found, uintptr_t pc)
{
	const Elf64_Ehdr *header = found->dlfo_map_start;

	return (uintptr_t)header == _r_debug.r_ldbase &&
	       pc - (uintptr_t)header - header->e_entry < LOADER_ENTRY_SIZE;
}

static enum frame_owner owner_of(const struct link_map *object)
{
	if (object->l_ld == _DYNAMIC)
		return OWNER_SHIM;
	return object == call_frames.libffi ? OWNER_LIBFFI : OWNER_PROGRAM;
}

/* The readable segment that holds the address, or nothing. */
static struct cfi_reader segment_around(const struct dl_phdr_info *segments, uintptr_t address)
{
	const Elf64_Phdr *segment = segments_find(segments, PT_LOAD, address);
	const uint8_t *start;

	if (!segment || !(segment->p_flags & PF_R))
		return (struct cfi_reader){ 0 };
	start = (const uint8_t *)(segments->dlpi_addr + segment->p_vaddr);
	return (struct cfi_reader){ start, start + segment->p_memsz, false };
}

static struct frame_rule find_rule(struct rule_scratch *scratch, uintptr_t pc)
{
	const uint8_t *index = scratch->found.dlfo_eh_frame;
	struct cfi_reader tables = segment_around(&scratch->segments, (uintptr_t)index);
	uintptr_t entry =
		tables.end ? cfi_find_entry((struct cfi_reader){ index, tables.end, false }, pc) :
			     0;

	tables = segment_around(&scratch->segments, entry);
	if (!cfi_read_entry(&tables, entry, &scratch->machine.program))
		return (struct frame_rule){ .kind = FRAME_UNKNOWN };
	return cfi_program_run(&scratch->machine, pc);
}

struct known_frame rule_cache_fill(struct rule_cache_entry *entry, uintptr_t pc, uint64_t unloads,
				   struct rule_scratch *scratch)
{
	struct dl_find_object *found = &scratch->found;
	struct known_frame frame;
	struct frame_rule rule;
	uint64_t content[2];

	/* This takes no lock. Code outside any module is not cached: one may be loaded there. */
	if (_dl_find_object((void *)pc, found) < 0 || !segments_of_found(found, &scratch->segments))
		return (struct known_frame){ .kind = FRAME_UNKNOWN };
	rule = find_rule(scratch, pc);
	if (rule.kind == FRAME_UNKNOWN && is_loaders_entry(found, pc))
		rule.kind = FRAME_OUTERMOST;
	frame = (struct known_frame){
		.cfa_offset = rule.cfa_offset,
		.return_offset = rule.return_offset,
		.fp_offset = rule.fp_offset,
		.bx_offset = rule.bx_offset,
		.kind = rule.kind,
		.owner = owner_of(found->dlfo_link_map),
		.module = module_fingerprint(found->dlfo_link_map) * GOLDEN_RATIO >> 37,
	};
	memcpy(content, &frame, sizeof(content));
	atomic_store_explicit(&entry->content[0], content[0], memory_order_relaxed);
	atomic_store_explicit(&entry->content[1], content[1], memory_order_relaxed);
	atomic_store_explicit(&entry->check, rule_cache_check(pc, unloads, content),
			      memory_order_relaxed);
	return frame;
}
