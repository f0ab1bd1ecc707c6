#include "tools/remote/stubs.h"

#include "liblttctf/shared/stub-layout.h"
#include "tools/remote/memory.h"

#define RECORDS_PER_READ 4096

static uint64_t read_word(const struct remote_frame *frame, uint64_t address, size_t size)
{
	uint64_t word = 0;

	remote_read(remote_space_pid(frame->space), address, &word, size);
	return word;
}

/* Records never change. Those nearby are kept too, for the samples that outlast the process. */
static uint64_t return_address_of(const struct remote_frame *frame, uint64_t library, uint64_t stub)
{
	static uint64_t records[RECORDS_PER_READ][RETURN_STUB_SIZE / sizeof(uint64_t)];
	struct map *known = remote_space_return_stubs(frame->space);
	const uint64_t *found = map_find(known, stub);
	uint64_t first = stub - (stub - library) % sizeof(records);
	size_t size;

	if (found)
		return *found;
	size = remote_read(remote_space_pid(frame->space), first + RETURN_STUBS_SIZE, records,
			   sizeof(records));
	for (size_t i = 0; i < size / RETURN_STUB_SIZE; i++) {
		if (records[i][0])
			*(uint64_t *)map_get(known, first + i * RETURN_STUB_SIZE) = records[i][0];
	}
	found = map_find(known, stub);
	return found ? *found : 0;
}

static bool leave_moved_code(struct remote_frame *frame, uint64_t distance_to_offsets)
{
	uint64_t at = frame_address(frame);
	uint64_t offset = read_word(frame, at + distance_to_offsets, 1);
	uint64_t window = read_word(frame, (at & -STUB_SIZE) + STUB_CODE_SIZE, sizeof(at));

	if (!offset || !window)
		return false;
	frame->registers.values[REMOTE_PC] = window + offset - 1;
	frame->is_exact = true;
	return true;
}

static bool is_in_area(const struct remote_frame *frame)
{
	uint64_t area = frame_address(frame) & -STUB_AREA_SIZE;

	return frame->is_exact && remote_is_code(frame->space, area) &&
	       read_word(frame, area + STUB_CODE_SIZE, sizeof(area)) == STUB_AREA_MARK;
}

bool remote_leave_stub(struct remote_frame *frame)
{
	const struct remote_module *module = remote_module_named(frame->space, STUB_LIBRARY_NAME);
	uint64_t *registers = frame->registers.values;
	uint64_t at = frame_address(frame);
	uint64_t library;

	if (!module || module->size < STUB_LIBRARY_SIZE)
		return true;
	library = module->start + module->size - STUB_LIBRARY_SIZE;
	if (at - library >= STUB_LIBRARY_SIZE)
		return !is_in_area(frame) || leave_moved_code(frame, STUB_AREA_SIZE / 2);
	if (at - library < RETURN_STUBS_OFFSET)
		return leave_moved_code(frame, STUBS_SIZE);
	registers[REMOTE_SP] += at % RETURN_STUB_SIZE == RETURN_STUB_RET ? sizeof(at) : 0;
	registers[REMOTE_PC] = return_address_of(frame, library, at & -RETURN_STUB_SIZE);
	frame->is_exact = false;
	return registers[REMOTE_PC] != 0;
}
