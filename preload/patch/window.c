#include "preload/patch/window.h"

#include "preload/patch/decode.h"
#include "preload/patch/targets.h"

#define FUNCTION_ALIGNMENT 16
#define ENDBR_SIZE 4
#define INT3 0xcc

static enum patch_refusal prepare(struct patch_module *module, struct address_range function,
				  uintptr_t address)
{
	if (module->may_be_running)
		return PATCH_MAY_BE_RUNNING;
	if (!patch_decoder_load())
		return PATCH_NO_DECODER;
	if (!patch_module_marks(module, address))
		return module->marks ? PATCH_UNKNOWN_CODE : PATCH_NO_MEMORY;
	return patch_mark_targets(module, function) &&
			       patch_is_instruction(module, function, address) ?
		       PATCH_OK :
		       PATCH_UNKNOWN_CODE;
}

static bool is_padding(const struct patch_module *module, struct address_range function,
		       const struct patch_instruction *instruction)
{
	struct cfi_program other;

	if (instruction->kind != INSTRUCTION_NOP &&
	    (instruction->kind != INSTRUCTION_TRAP || instruction->opcode != INT3))
		return false;
	/* The next function may start with nops. */
	return instruction->address < function.end ||
	       (instruction->address % FUNCTION_ALIGNMENT &&
		!patch_unwind_entry_at(module, instruction->address, &other));
}

/* A moved call pushes its return address first, and must return to after the window. */
static bool can_move(const struct patch_instruction *instruction, bool is_last)
{
	if (instruction->kind == INSTRUCTION_CALL)
		return is_last && instruction->base != BASE_RSP;
	return instruction->kind != INSTRUCTION_TRAP && instruction->kind != INSTRUCTION_FIXED;
}

static enum patch_refusal check_targets(struct patch_module *module, struct address_range function,
					struct patch_window window)
{
	const uint8_t *marks = patch_module_marks(module, window.start);
	/* No label lies in a prologue. */
	bool is_unclear = (*patch_module_marks(module, function.start) & MARK_UNCLEAR) &&
			  window.start > function.start + ENDBR_SIZE;

	for (size_t i = 1; i < window.end - window.start; i++) {
		if (marks[i] & (MARK_TARGET | (is_unclear ? MARK_INSTRUCTION : 0)))
			return PATCH_HAS_TARGET;
	}
	return PATCH_OK;
}

static enum patch_refusal find_from(struct patch_module *module, struct address_range function,
				    uintptr_t start, uintptr_t end, struct patch_window *window)
{
	uintptr_t limit = patch_module_segment(module, start, PF_R | PF_X).end;
	bool is_reached = true;
	uintptr_t at = start;

	if ((*patch_module_marks(module, start) & (MARK_REPLACED | MARK_JUMP)) == MARK_REPLACED)
		return PATCH_TAKEN;
	if (end < start + PATCH_JUMP_SIZE)
		end = start + PATCH_JUMP_SIZE;
	while (at < end) {
		const struct patch_jump *jump = patch_module_jump_at(module, at);
		struct patch_instruction instruction;

		if (jump && at < function.end) {
			at = jump->window.end;
			continue;
		}
		if (!patch_decode(at, limit, &instruction))
			return PATCH_TOO_SHORT;
		if (!is_reached && !is_padding(module, function, &instruction))
			return at < function.end ? PATCH_HAS_TARGET : PATCH_TOO_SHORT;
		if (is_reached && at >= function.end)
			return PATCH_TOO_SHORT;
		at += instruction.size;
		if (is_reached && !can_move(&instruction, at >= end))
			return PATCH_CANNOT_MOVE;
		is_reached = is_reached && patch_falls_through(&instruction);
	}
	*window = (struct patch_window){ start, at };
	return check_targets(module, function, *window);
}

enum patch_refusal patch_window_from(struct patch_module *module, struct address_range function,
				     uintptr_t start, uintptr_t end, struct patch_window *window)
{
	return prepare(module, function, start) ?: find_from(module, function, start, end, window);
}

static bool starts_instruction(struct patch_module *module, uintptr_t address)
{
	return *patch_module_marks(module, address) & MARK_INSTRUCTION;
}

/* Whether what a stub adds after these instructions is sure to run. */
static bool runs_to_end(struct patch_module *module, struct patch_window window)
{
	struct patch_instruction instruction;

	for (uintptr_t at = window.start; at < window.end; at += instruction.size) {
		if ((*patch_module_marks(module, at) & MARK_REPLACED) ||
		    !patch_decode(at, window.end, &instruction) ||
		    instruction.kind == INSTRUCTION_CALL || !patch_falls_through(&instruction))
			return false;
	}
	return true;
}

enum patch_refusal patch_window_before(struct patch_module *module, struct address_range function,
				       uintptr_t end, struct patch_window *window)
{
	enum patch_refusal refusal = prepare(module, function, function.start);
	uintptr_t start = end - PATCH_JUMP_SIZE;

	if (refusal || start < function.start || end > function.end)
		return refusal ?: PATCH_TOO_SHORT;
	while (!starts_instruction(module, start))
		start--;
	if (!runs_to_end(module, (struct patch_window){ start, end }))
		return PATCH_CANNOT_MOVE;
	return find_from(module, function, start, end, window);
}

enum patch_refusal patch_window_around(struct patch_module *module, struct address_range function,
				       uintptr_t address, struct patch_window *window)
{
	enum patch_refusal refusal = prepare(module, function, address);

	if (refusal || (*patch_module_marks(module, address) & MARK_REPLACED))
		return refusal ?: PATCH_TAKEN;
	refusal = find_from(module, function, address, address + 1, window);
	for (uintptr_t start = address; refusal && start-- > function.start;) {
		if (!starts_instruction(module, start))
			continue;
		if (runs_to_end(module, (struct patch_window){ start, address }) &&
		    !find_from(module, function, start, address + 1, window))
			return PATCH_OK;
		if (start + PATCH_JUMP_SIZE <= address + 1)
			break;
	}
	return refusal;
}
