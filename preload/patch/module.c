#include "preload/patch/module.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "liblttctf/shared/sys.h"

#define FIRST_JUMP_CAPACITY 1024
#define JUMP_OPCODE 0xe9
#define INT3 0xcc

void *patch_module_alloc(struct patch_module *module, size_t size)
{
	struct patch_memory *memory = lttctf_map_private(sizeof(*memory) + size);

	if (!memory)
		return NULL;
	*memory = (struct patch_memory){ module->memory, sizeof(*memory) + size };
	module->memory = memory;
	return memory + 1;
}

void patch_memory_free(struct patch_memory *memory)
{
	while (memory) {
		struct patch_memory *next = memory->next;

		lttctf_unmap(memory, memory->size, false);
		memory = next;
	}
}

struct address_range patch_module_segment(const struct patch_module *module, uintptr_t address,
					  uint32_t flags)
{
	const Elf64_Phdr *segment = segments_find(&module->segments, PT_LOAD, address);
	uintptr_t start;

	if (!segment || (segment->p_flags & flags) != flags)
		return (struct address_range){ 0 };
	start = module->segments.dlpi_addr + segment->p_vaddr;
	return (struct address_range){ start, start + segment->p_memsz };
}

static void map_marks(struct patch_module *module)
{
	for (size_t i = 0; i < module->segments.dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &module->segments.dlpi_phdr[i];
		uintptr_t start = module->segments.dlpi_addr + segment->p_vaddr;

		if (patch_is_code(segment))
			module->code = (struct address_range){ module->code.start ?: start,
							       start + segment->p_memsz };
	}
	if (module->code.end)
		module->marks = lttctf_map_private(module->code.end - module->code.start);
}

uint8_t *patch_module_marks(struct patch_module *module, uintptr_t address)
{
	if (!module->code.end)
		map_marks(module);
	if (!module->marks || address < module->code.start || address >= module->code.end)
		return NULL;
	return &module->marks[address - module->code.start];
}

static bool make_jump_room(struct patch_module *module)
{
	size_t capacity = module->jumps ? 2 * module->jump_capacity : FIRST_JUMP_CAPACITY;
	struct patch_jump *larger;

	if (module->jump_count < module->jump_capacity)
		return true;
	larger = lttctf_map_private(capacity * sizeof(*larger));
	if (!larger)
		return false;
	if (module->jumps) {
		memcpy(larger, module->jumps, module->jump_count * sizeof(*larger));
		lttctf_unmap(module->jumps, module->jump_capacity * sizeof(*larger), false);
	}
	module->jumps = larger;
	module->jump_capacity = capacity;
	return true;
}

bool patch_module_add_jump(struct patch_module *module, struct patch_window window, uintptr_t stub)
{
	uint8_t *marks = patch_module_marks(module, window.start);
	uint8_t *after = patch_module_marks(module, window.end);

	if (module->may_be_running || !marks || window.end < window.start + PATCH_JUMP_SIZE ||
	    window.end > patch_module_segment(module, window.start, PF_R | PF_X).end ||
	    (*marks & (MARK_REPLACED | MARK_JUMP)) == MARK_REPLACED || !make_jump_room(module))
		return false;
	module->jumps[module->jump_count++] = (struct patch_jump){ window, stub };
	for (size_t i = 0; i < window.end - window.start; i++)
		marks[i] = (marks[i] & ~MARK_JUMP) | MARK_REPLACED;
	*marks |= MARK_JUMP;
	/* The stub comes back there. */
	if (after)
		*after |= MARK_TARGET;
	return true;
}

const struct patch_jump *patch_module_jump_at(struct patch_module *module, uintptr_t address)
{
	const uint8_t *marks = module->jump_count ? patch_module_marks(module, address) : NULL;

	for (size_t i = marks && (*marks & MARK_JUMP) ? module->jump_count : 0; i--;) {
		if (module->jumps[i].window.start == address)
			return &module->jumps[i];
	}
	return NULL;
}

/* The pages stay executable throughout, since this very code may need them. */
static bool set_writable(const struct patch_module *module, bool is_writable)
{
	uintptr_t page_size = getauxval(AT_PAGESZ);
	bool is_done = true;

	for (size_t i = 0; i < module->segments.dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &module->segments.dlpi_phdr[i];
		uintptr_t start = module->segments.dlpi_addr + segment->p_vaddr;

		if (patch_is_code(segment) && !(segment->p_flags & PF_W))
			is_done &= lttctf_sys(SYS_mprotect, start & -page_size,
					      start % page_size + segment->p_memsz,
					      PROT_READ | PROT_EXEC |
						      (is_writable ? PROT_WRITE : 0)) == 0;
	}
	return is_done;
}

/* Byte by byte, because memcpy() itself may be half rewritten. */
static void write_jump(const struct patch_jump *jump)
{
	volatile uint8_t *code = (uint8_t *)jump->window.start;
	uint32_t distance = jump->stub - (jump->window.start + PATCH_JUMP_SIZE);

	*code++ = JUMP_OPCODE;
	for (size_t i = 0; i < sizeof(distance); i++)
		*code++ = distance >> 8 * i;
	while ((uintptr_t)code < jump->window.end)
		*code++ = INT3;
}

bool patch_module_write(struct patch_module *module)
{
	bool is_writable;

	if (!module->jump_count)
		return true;
	is_writable = set_writable(module, true);
	for (size_t i = 0; is_writable && i < module->jump_count; i++)
		write_jump(&module->jumps[i]);
	set_writable(module, false);
	return is_writable;
}

void patch_module_close(struct patch_module *module)
{
	if (module->marks)
		lttctf_unmap(module->marks, module->code.end - module->code.start, false);
	if (module->jumps)
		lttctf_unmap(module->jumps, module->jump_capacity * sizeof(*module->jumps), false);
}
