#include "preload/function/safety.h"

#include <string.h>

#include "liblttctf/shared/sys.h"
#include "preload/elf/patch.h"
#include "preload/patch/decode.h"
#include "preload/patch/targets.h"
#include "preload/patch/window.h"

#define MAX_TAIL_CALLS 16
#define ARITHMETIC_WITH_BYTE 0x83 /* as in `lock or $0, (%rsp)`, which is a fence */

enum { CLAIMED = 1, READ = 2, USES_RETURN_ADDRESS = 4, LOOPS_TO_START = 8 };

static struct safety *open_safety;

static void note_slot(const struct dl_phdr_info *object, const char *name, void *const *slot)
{
	(void)object;
	if (name[0] == 'd' && open_safety->loader_slot_count < MAX_LOADER_SLOTS &&
	    (strcmp(name, "dlopen") == 0 || strcmp(name, "dlmopen") == 0 ||
	     strcmp(name, "dlsym") == 0 || strcmp(name, "dlvsym") == 0))
		open_safety->loader_slots[open_safety->loader_slot_count++] = (uintptr_t)slot;
}

bool safety_open(struct safety *safety, struct patch_module *module)
{
	*safety = (struct safety){ .module = module };
	safety->flags = lttctf_map_private(module->range.end - module->range.start);
	open_safety = safety;
	patch_for_each_reference(&module->segments, note_slot);
	open_safety = NULL;
	return safety->flags != NULL;
}

void safety_close(struct safety *safety)
{
	if (safety->flags)
		lttctf_unmap(safety->flags, safety->module->range.end - safety->module->range.start,
			     false);
}

static uint8_t *flags_of(const struct safety *safety, uintptr_t address)
{
	return &safety->flags[address - safety->module->range.start];
}

bool safety_claim(struct safety *safety, uintptr_t address)
{
	uint8_t old = *flags_of(safety, address);

	*flags_of(safety, address) |= CLAIMED;
	return !(old & CLAIMED);
}

/* The unwinding rules say where the return address is at each instruction. */
static bool touches_return_address(const struct cfi_program *program,
				   const struct patch_instruction *instruction)
{
	static struct cfi_machine machine;
	bool is_pop = instruction->kind == INSTRUCTION_POP;
	bool is_from_sp = is_pop || instruction->base == BASE_RSP;
	int64_t offset = is_pop ? 0 : instruction->displacement;
	struct frame_rule rule;

	if (!is_pop &&
	    (instruction->has_index || instruction->opcode == ARITHMETIC_WITH_BYTE ||
	     instruction->kind == INSTRUCTION_NOP || offset < 0 || offset % sizeof(void *) ||
	     (!is_from_sp && (instruction->base != BASE_RBP || offset != sizeof(void *)))))
		return false;
	machine.program = *program;
	rule = cfi_program_run(&machine, instruction->address);
	if (rule.kind == FRAME_REALIGNED)
		return !is_from_sp;
	return rule.kind == (is_from_sp ? FRAME_FROM_SP : FRAME_FROM_FP) &&
	       offset == rule.cfa_offset + rule.return_offset;
}

static bool jumps_to_loader(const struct safety *safety, const struct patch_instruction *jump)
{
	for (size_t i = 0; jump->base == BASE_RIP && i < safety->loader_slot_count; i++) {
		if (safety->loader_slots[i] == (uintptr_t)jump->displacement)
			return true;
	}
	return false;
}

/* Decodes the first instruction at the address that is not an endbr64. */
static bool decode_first(const struct safety *safety, uintptr_t address,
			 struct patch_instruction *first)
{
	uintptr_t limit = patch_module_segment(safety->module, address, PF_R | PF_X).end;

	return patch_decode(address, limit, first) &&
	       (first->kind != INSTRUCTION_ENDBR ||
		patch_decode(address + first->size, limit, first));
}

static uint8_t read_function(struct safety *safety, const struct cfi_program *program, int depth);

/* Code that a function jumps to gets its return address. */
static bool target_uses_return_address(struct safety *safety, uintptr_t target, int depth)
{
	struct patch_instruction first;
	struct cfi_program program;

	if (!decode_first(safety, target, &first))
		return false;
	/* As in the procedure linkage table. */
	if (first.kind == INSTRUCTION_JUMP && first.base == BASE_RIP)
		return jumps_to_loader(safety, &first);
	return depth < MAX_TAIL_CALLS && patch_unwind_entry_at(safety->module, target, &program) &&
	       (read_function(safety, &program, depth + 1) & USES_RETURN_ADDRESS);
}

static uint8_t read_function(struct safety *safety, const struct cfi_program *program, int depth)
{
	uintptr_t start = program->function_start;
	uintptr_t end = start + program->function_size;
	struct patch_instruction instruction;
	uintptr_t first;
	uint8_t *flags;

	if (end > patch_module_segment(safety->module, start, PF_R | PF_X).end ||
	    !decode_first(safety, start, &instruction))
		return 0;
	flags = flags_of(safety, start);
	if (*flags & READ)
		return *flags;
	*flags |= READ;
	first = instruction.address;
	for (uintptr_t at = first; patch_decode(at, end, &instruction); at += instruction.size) {
		uintptr_t target = instruction.kind == INSTRUCTION_CALL ? 0 : instruction.target;

		if (target == start || target == first)
			*flags |= LOOPS_TO_START;
		if (touches_return_address(program, &instruction) ||
		    (instruction.kind == INSTRUCTION_JUMP &&
		     jumps_to_loader(safety, &instruction)) ||
		    (target && (target < start || target >= end) &&
		     target_uses_return_address(safety, target, depth)))
			*flags |= USES_RETURN_ADDRESS;
	}
	return *flags;
}

static enum skip_reason reason_for(enum patch_refusal refusal)
{
	switch (refusal) {
	case PATCH_OK:
		return SKIP_NONE;
	case PATCH_NO_DECODER:
		return SKIP_NO_LIBRARY;
	case PATCH_MAY_BE_RUNNING:
		return SKIP_MAY_BE_RUNNING;
	case PATCH_NO_MEMORY:
		return SKIP_NO_MEMORY;
	case PATCH_UNKNOWN_CODE:
		return SKIP_UNKNOWN_CODE;
	default:
		return SKIP_NO_ROOM;
	}
}

enum skip_reason safety_check(struct safety *safety, uintptr_t address, struct patch_window *window)
{
	static struct cfi_machine machine;
	struct patch_instruction first;
	struct cfi_program program;
	uint8_t flags;

	if (!patch_decoder_load())
		return SKIP_NO_LIBRARY;
	if (!patch_unwind_entry_at(safety->module, address, &program))
		return SKIP_NO_UNWIND_RULES;
	machine.program = program;
	if (!patch_is_entry(&machine, address) || program.function_start != address)
		return SKIP_NOT_CALLED;
	if (!decode_first(safety, address, &first))
		return SKIP_UNKNOWN_CODE;
	/* A retpoline starts by calling into itself, and stands for jumps within functions too. */
	if (first.kind == INSTRUCTION_CALL && first.target > first.address &&
	    first.target < address + program.function_size)
		return SKIP_NOT_CALLED;
	flags = read_function(safety, &program, 0);
	if (flags & USES_RETURN_ADDRESS)
		return SKIP_USES_RETURN_ADDRESS;
	if (flags & LOOPS_TO_START)
		return SKIP_LOOPS_TO_START;
	return reason_for(patch_window_from(safety->module,
					    patch_function_at(safety->module, address),
					    first.address, 0, window));
}
