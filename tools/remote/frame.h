/* One frame of a walk through a stack, and the memory that the walk may read. */
#ifndef LTTCTF_REMOTE_FRAME_H
#define LTTCTF_REMOTE_FRAME_H

#include <string.h>

#include "tools/remote/registers.h"
#include "tools/remote/rules.h"
#include "tools/remote/space.h"

struct stack_memory {
	int32_t pid; /* to read more from, or 0 if the copy is all there is */
	const uint8_t *copy;
	uint64_t start;
	size_t size;
};

struct remote_frame {
	const struct remote_space *space;
	struct stack_memory *memory;
	struct remote_registers registers;
	bool is_exact; /* the program counter is not a return address */
	const struct remote_module *module; /* NULL in generated code */
	struct rule rule;
};

/* Makes the copy hold the word at this address, if the process may be read. */
bool stack_memory_fetch(struct stack_memory *memory, uint64_t address);

static inline bool frame_load(const struct remote_frame *frame, uint64_t address, uint64_t *word)
{
	struct stack_memory *memory = frame->memory;

	if ((memory->size < sizeof(*word) ||
	     address - memory->start > memory->size - sizeof(*word)) &&
	    !stack_memory_fetch(memory, address))
		return false;
	memcpy(word, memory->copy + (address - memory->start), sizeof(*word));
	return true;
}

/* An address within the instruction that the frame is running. */
static inline uint64_t frame_address(const struct remote_frame *frame)
{
	return frame->registers.values[REMOTE_PC] - !frame->is_exact;
}

#endif
