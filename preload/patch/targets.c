#include "preload/patch/targets.h"

#include <string.h>

#include "liblttctf/shared/cfi/entry.h"
#include "preload/patch/decode.h"

#define SHORT_JUMP_REACH 130
#define MAX_TABLE_ENTRIES 65536
#define ENCODED_OMITTED 0xff

static struct cfi_reader reader_from(const struct patch_module *module, uintptr_t address)
{
	struct address_range segment = patch_module_segment(module, address, PF_R);

	if (!address || !segment.end)
		return (struct cfi_reader){ .failed = true };
	return (struct cfi_reader){ (uint8_t *)address, (uint8_t *)segment.end, false };
}

/* The last entry that starts at or before the address. */
static bool entry_before(const struct patch_module *module, uintptr_t address,
			 struct cfi_program *program)
{
	struct cfi_reader index =
		reader_from(module, segments_range(&module->segments, PT_GNU_EH_FRAME).start);
	uintptr_t entry = index.end ? cfi_find_entry(index, address) : 0;
	struct address_range segment = patch_module_segment(module, entry, PF_R);
	struct cfi_reader tables = { (uint8_t *)segment.start, (uint8_t *)segment.end, false };

	return segment.end && cfi_read_entry(&tables, entry, program);
}

bool patch_unwind_entry_at(const struct patch_module *module, uintptr_t address,
			   struct cfi_program *program)
{
	return entry_before(module, address, program) &&
	       address - program->function_start < program->function_size;
}

static struct address_range range_of(const struct cfi_program *program)
{
	return (struct address_range){ program->function_start,
				       program->function_start + program->function_size };
}

struct address_range patch_function_at(const struct patch_module *module, uintptr_t address)
{
	struct cfi_program program;

	if (!patch_unwind_entry_at(module, address, &program) || program.is_signal_frame)
		return (struct address_range){ 0 };
	return range_of(&program);
}

bool patch_is_entry(struct cfi_machine *machine, uintptr_t address)
{
	struct frame_rule rule = cfi_program_run(machine, address);

	return rule.kind == FRAME_FROM_SP && rule.cfa_offset == sizeof(void *) &&
	       rule.return_offset == -(int)sizeof(void *);
}

static void mark_target(struct patch_module *module, uintptr_t address)
{
	uint8_t *marks = patch_module_marks(module, address);

	if (marks)
		*marks |= MARK_TARGET;
}

static bool is_within(struct address_range range, uintptr_t address)
{
	return address >= range.start && address < range.end;
}

static bool is_cold_part(const struct patch_module *module, uintptr_t address)
{
	struct cfi_machine machine;

	return patch_unwind_entry_at(module, address, &machine.program) &&
	       !patch_is_entry(&machine, machine.program.function_start);
}

/* A table's length is not known, so it is read until an entry cannot be one. */
static void mark_table(struct patch_module *module, struct address_range function, uintptr_t table,
		       bool is_relative)
{
	struct cfi_reader reader = reader_from(module, table);

	for (int i = 0; i < MAX_TABLE_ENTRIES; i++) {
		uintptr_t target = is_relative ?
					   table + cfi_extend_sign(cfi_read_bytes(&reader, 4), 32) :
					   cfi_read_bytes(&reader, 8);
		uint8_t *marks = reader.failed ? NULL : patch_module_marks(module, target);

		/* A table of labels may have holes. */
		if (!target && !reader.failed && i < UINT8_MAX)
			continue;
		if (!marks || (is_within(function, target) && !(*marks & MARK_INSTRUCTION)))
			return;
		/* Elsewhere it may be in the function's cold part, or come from the next table. */
		if (is_within(function, target) || !is_relative || is_cold_part(module, target))
			*marks |= MARK_TARGET;
	}
}

/* Code that is not position-independent has addresses as constants and displacements. */
static uintptr_t address_taken_by(const struct patch_module *module,
				  const struct patch_instruction *instruction)
{
	bool is_relative = instruction->base == BASE_RIP;

	if (is_relative && instruction->kind == INSTRUCTION_LEA)
		return instruction->displacement;
	if (is_within(module->range, instruction->constant))
		return instruction->constant;
	return !is_relative && is_within(module->range, instruction->displacement) ?
		       instruction->displacement :
		       0;
}

/* For a function with an indirect jump, any address that it takes may be a table. */
static void mark_indirect_targets(struct patch_module *module, struct address_range function)
{
	struct patch_instruction instruction;

	for (uintptr_t at = function.start; patch_decode(at, function.end, &instruction);
	     at += instruction.size) {
		uintptr_t address = address_taken_by(module, &instruction);

		if (is_within(function, address)) {
			/* Other labels may be given as distances from this one. */
			*patch_module_marks(module, function.start) |= MARK_UNCLEAR;
		} else if (address) {
			mark_table(module, function, address, true);
			mark_table(module, function, address, false);
		}
	}
}

/* The table's format is that of gcc's and LLVM's personality routines. */
static void mark_landing_pads(struct patch_module *module, const struct cfi_program *program)
{
	struct cfi_reader reader = reader_from(module, program->landing_pads);
	uint8_t encoding = cfi_read_bytes(&reader, 1);
	uintptr_t base = encoding == ENCODED_OMITTED ? program->function_start :
						       cfi_read_encoded(&reader, encoding);
	struct cfi_reader sites;

	if (cfi_read_bytes(&reader, 1) != ENCODED_OMITTED)
		cfi_read_leb128(&reader, false);
	encoding = cfi_read_bytes(&reader, 1);
	sites = cfi_read_block(&reader, cfi_read_leb128(&reader, false));
	while (sites.at < sites.end && !sites.failed) {
		cfi_read_encoded(&sites, encoding);
		cfi_read_encoded(&sites, encoding);
		mark_target(module, base + cfi_read_encoded(&sites, encoding));
		cfi_read_leb128(&sites, false);
	}
}

/* Returns whether all of it decodes. */
static bool scan(struct patch_module *module, struct address_range function)
{
	uint8_t *marks = patch_module_marks(module, function.start);
	struct patch_instruction instruction;
	struct cfi_program program;
	bool has_indirect_jump = false;
	uintptr_t at = function.start;

	if (!marks || function.end > patch_module_segment(module, at, PF_R | PF_X).end)
		return false;
	if (*marks & MARK_SCANNED)
		return true;
	*marks |= MARK_TARGET;
	for (; patch_decode(at, function.end, &instruction); at += instruction.size) {
		marks[at - function.start] |= MARK_INSTRUCTION;
		if (instruction.target || instruction.kind == INSTRUCTION_ENDBR)
			mark_target(module, instruction.target ?: at);
		mark_target(module, address_taken_by(module, &instruction));
		has_indirect_jump |= instruction.kind == INSTRUCTION_JUMP && !instruction.target &&
				     instruction.base != BASE_RIP;
	}
	if (at != function.end)
		return false;
	*marks |= MARK_SCANNED;
	if (has_indirect_jump)
		mark_indirect_targets(module, function);
	if (patch_unwind_entry_at(module, function.start, &program) && program.landing_pads)
		mark_landing_pads(module, &program);
	return true;
}

bool patch_is_instruction(struct patch_module *module, struct address_range function,
			  uintptr_t address)
{
	return is_within(function, address) && scan(module, function) &&
	       (*patch_module_marks(module, address) & MARK_INSTRUCTION);
}

/*
 * Cold parts and hand-written code jump into other functions. Decoding a whole module would take a
 * hundred times as long as this search for whatever looks like a long jump or a call.
 */
static void mark_far_targets(struct patch_module *module, struct address_range code)
{
	const uint8_t *last = (const uint8_t *)code.end - sizeof(int32_t);

	for (const uint8_t *at = (const uint8_t *)code.start + 1; at < last; at++) {
		int32_t distance;

		if ((*at & 0xfe) != 0xe8 && (at[-1] != 0x0f || (*at & 0xf0) != 0x80))
			continue;
		memcpy(&distance, at + 1, sizeof(distance));
		mark_target(module, (uintptr_t)at + 1 + sizeof(distance) + distance);
	}
}

/* Hand-written code also makes short jumps into its neighbours. */
static void scan_neighbours(struct patch_module *module, struct address_range function)
{
	struct cfi_program program;

	for (uintptr_t at = function.end + SHORT_JUMP_REACH;
	     entry_before(module, at, &program) && program.function_start <= at &&
	     range_of(&program).end + SHORT_JUMP_REACH > function.start;
	     at = program.function_start - 1) {
		if (!program.is_signal_frame)
			scan(module, range_of(&program));
	}
}

bool patch_mark_targets(struct patch_module *module, struct address_range function)
{
	if (function.start >= function.end || !scan(module, function))
		return false;
	scan_neighbours(module, function);
	for (size_t i = 0; !module->has_far_targets && i < module->segments.dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &module->segments.dlpi_phdr[i];
		uintptr_t start = module->segments.dlpi_addr + segment->p_vaddr;

		if (patch_is_code(segment) && segment->p_memsz > PATCH_JUMP_SIZE)
			mark_far_targets(module,
					 (struct address_range){ start, start + segment->p_memsz });
	}
	module->has_far_targets = true;
	return true;
}
