#include "tools/remote/frame.h"

#include "tools/remote/memory.h"

#define WINDOW_SIZE 16384
#define WINDOW_ALIGNMENT 512

bool stack_memory_fetch(struct stack_memory *memory, uint64_t address)
{
	static uint8_t window[WINDOW_SIZE];

	if (!memory->pid)
		return false;
	memory->copy = window;
	memory->start = address - address % WINDOW_ALIGNMENT;
	memory->size = remote_read(memory->pid, memory->start, window, sizeof(window));
	return memory->size >= address - memory->start + sizeof(uint64_t);
}
