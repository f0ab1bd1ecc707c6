#include "preload/patch/stub.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "liblttctf/shared/sys.h"
#include "preload/patch/decode.h"
#include "preload/patch/stub-library.h"

#define REACH ((uintptr_t)INT32_MAX - STUB_AREA_SIZE)
#define LONGEST_INSTRUCTION 15
#define CALL_TO_JUMP 0x30 /* xor it into ModRM, to turn FF /2 into FF /4 */

/* Its pages are not used twice, since a module that is loaded in a loop can do without them. */
static size_t library_used;

static bool is_in_reach(const struct patch_module *module, uintptr_t start, size_t size)
{
	uintptr_t low = start < module->range.start ? start : module->range.start;
	uintptr_t high = start + size > module->range.end ? start + size : module->range.end;

	return high - low < REACH;
}

static struct patch_memory *try_map(const struct patch_module *module, uintptr_t address)
{
	long start = lttctf_sys(SYS_mmap, address, STUB_AREA_SIZE, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED_NOREPLACE : 0),
				-1, 0);

	if (start < 0)
		return NULL;
	if (is_in_reach(module, start, STUB_AREA_SIZE))
		return (void *)start;
	lttctf_unmap((void *)start, STUB_AREA_SIZE, false);
	return NULL;
}

/* Below the module, because the heap grows upwards from a program. */
static struct patch_memory *map_near(const struct patch_module *module)
{
	uintptr_t start = module->range.start & -STUB_AREA_SIZE;
	struct patch_memory *area = module->object->l_prev ? try_map(module, 0) : NULL;

	for (uintptr_t distance = STUB_AREA_SIZE; !area && distance < REACH && distance < start;
	     distance += lttctf_round_up(distance / 16, STUB_AREA_SIZE))
		area = try_map(module, start - distance);
	/* A program at a fixed address has little below it. */
	for (uintptr_t at = REACH & -STUB_AREA_SIZE; !area && at > REACH / 2 && start < REACH;
	     at -= STUB_AREA_SIZE)
		area = try_map(module, at);
	return area;
}

bool patch_stubs_seal(struct patch_module *module)
{
	uintptr_t start = module->open_stubs_start;
	size_t size = lttctf_round_up(module->open_stubs.start - start, getauxval(AT_PAGESZ));

	if (size && lttctf_sys(SYS_mprotect, start, size, PROT_READ | PROT_EXEC) < 0)
		module->stubs_failed = true;
	if (module->open_stubs_unwind)
		library_used += size;
	module->open_stubs = (struct address_range){ 0 };
	module->open_stubs_start = 0;
	module->open_stubs_unwind = false;
	return !module->stubs_failed;
}

static bool open_area(struct patch_module *module)
{
	struct patch_memory *area;

	patch_stubs_seal(module);
	/* The library lands near the shim. */
	if (library_used < STUBS_SIZE && is_in_reach(module, (uintptr_t)&library_used, 0) &&
	    stub_library_load() && is_in_reach(module, (uintptr_t)stub_library, STUBS_SIZE)) {
		module->open_stubs_unwind = true;
		module->open_stubs_start = (uintptr_t)stub_library + library_used;
		module->open_stubs = (struct address_range){ module->open_stubs_start,
							     (uintptr_t)stub_library + STUBS_SIZE };
		return true;
	}
	area = map_near(module);
	if (!area)
		return false;
	*area = (struct patch_memory){ module->memory, STUB_AREA_SIZE };
	module->memory = area;
	((uint64_t *)area)[STUB_CODE_SIZE / sizeof(uint64_t)] = STUB_AREA_MARK;
	module->open_stubs_start = (uintptr_t)area;
	module->open_stubs = (struct address_range){ (uintptr_t)area + STUB_SIZE,
						     (uintptr_t)area + STUB_AREA_SIZE / 2 };
	return true;
}

struct patch_stub patch_stub_open(struct patch_module *module, struct patch_window window)
{
	if (module->open_stubs.start == module->open_stubs.end && !open_area(module))
		return (struct patch_stub){ module, window, .has_failed = true };
	return (struct patch_stub){ module, window, (uint8_t *)module->open_stubs.start,
				    .room = STUB_CODE_SIZE };
}

void patch_stub_add(struct patch_stub *stub, const void *code, size_t size, uintptr_t as_if_at)
{
	uintptr_t offset = as_if_at - stub->window.start;

	stub->has_failed |= size > stub->room - stub->size;
	if (stub->has_failed)
		return;
	memcpy(stub->code + stub->size, code, size);
	memset(stub->code + stub->size +
		       (stub->module->open_stubs_unwind ? STUBS_SIZE : STUB_AREA_SIZE / 2),
	       offset < UINT8_MAX ? (int)offset + 1 : 0, size);
	stub->size += size;
}

static bool fits_32_bits(int64_t distance)
{
	return distance == (int32_t)distance;
}

/* Adds an instruction whose last four bytes are the distance to the target. */
static void add_relative(struct patch_stub *stub, const void *code, size_t size, uintptr_t target,
			 uintptr_t as_if_at)
{
	int64_t distance = (int64_t)(target - patch_stub_here(stub) - size - sizeof(int32_t));

	stub->has_failed |= !fits_32_bits(distance);
	patch_stub_add(stub, code, size, as_if_at);
	patch_stub_add(stub, &distance, sizeof(int32_t), as_if_at);
}

void patch_stub_add_with_constant(struct patch_stub *stub, const void *code, size_t size,
				  uint64_t constant, uintptr_t as_if_at)
{
	stub->has_failed |= sizeof(constant) > stub->room - stub->size;
	if (stub->has_failed)
		return;
	stub->room -= sizeof(constant);
	memcpy(stub->code + stub->room, &constant, sizeof(constant));
	add_relative(stub, code, size, (uintptr_t)stub->code + stub->room, as_if_at);
}

void patch_stub_jump(struct patch_stub *stub, uintptr_t target, uintptr_t as_if_at)
{
	if (fits_32_bits((int64_t)(target - patch_stub_here(stub) - PATCH_JUMP_SIZE)))
		add_relative(stub, "\xe9", 1, target, as_if_at);
	else
		patch_stub_add_with_constant(stub, "\xff\x25", 2, target, as_if_at);
}

static void copy(struct patch_stub *stub, const struct patch_instruction *instruction,
		 uintptr_t as_if_at)
{
	int64_t distance =
		instruction->displacement - (int64_t)(patch_stub_here(stub) + instruction->size);
	uint8_t code[LONGEST_INSTRUCTION];

	memcpy(code, (void *)instruction->address, instruction->size);
	if (instruction->base == BASE_RIP) {
		stub->has_failed |= !fits_32_bits(distance);
		memcpy(code + instruction->displacement_offset, &distance, sizeof(int32_t));
	}
	if (instruction->kind == INSTRUCTION_CALL)
		code[instruction->modrm_offset] ^= CALL_TO_JUMP;
	patch_stub_add(stub, code, instruction->size, as_if_at);
}

static void move(struct patch_stub *stub, const struct patch_instruction *instruction)
{
	uintptr_t at = instruction->address;

	if (instruction->kind == INSTRUCTION_CALL) {
		patch_stub_add_with_constant(stub, "\xff\x35", 2, at + instruction->size, at);
		at = 0;
	}
	stub->has_failed |= instruction->kind == INSTRUCTION_FIXED;
	if (instruction->kind == INSTRUCTION_BRANCH)
		add_relative(stub, (uint8_t[]){ 0x0f, 0x80 | (instruction->opcode & 0x0f) }, 2,
			     instruction->target, at);
	else if (instruction->target)
		patch_stub_jump(stub, instruction->target, at);
	else
		copy(stub, instruction, at);
}

void patch_stub_move(struct patch_stub *stub, uintptr_t start, uintptr_t end)
{
	while (start < end && !stub->has_failed) {
		const struct patch_jump *jump = patch_module_jump_at(stub->module, start);
		struct patch_instruction instruction;

		if (jump) {
			patch_stub_jump(stub, jump->stub, start);
			start = jump->window.end;
		} else if (patch_decode(start, end, &instruction)) {
			move(stub, &instruction);
			start += instruction.size;
		} else {
			stub->has_failed = true;
		}
	}
}

bool patch_stub_finish(struct patch_stub *stub)
{
	if (stub->has_failed ||
	    !patch_module_add_jump(stub->module, stub->window, (uintptr_t)stub->code))
		return false;
	memcpy(stub->code + STUB_CODE_SIZE, &stub->window.start, sizeof(stub->window.start));
	stub->module->open_stubs.start += STUB_SIZE;
	return true;
}
