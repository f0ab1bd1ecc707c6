/* Walks the stack of a thread in another process. It needs no frame pointers. */
#ifndef LTTCTF_REMOTE_UNWIND_H
#define LTTCTF_REMOTE_UNWIND_H

#include "tools/remote/registers.h"
#include "tools/remote/space.h"

#define REMOTE_MAX_FRAMES 256

struct remote_stack {
	/* Innermost first, as in lttctf:stack: an exact program counter is stored plus 1. */
	uint64_t frames[REMOTE_MAX_FRAMES];
	unsigned int count;
	bool is_complete; /* it reaches the function in which the thread began */
	bool has_signal_frame;
	bool has_guess; /* some step relied on a frame pointer that no table vouches for */
	uint64_t hash[2]; /* of the frames, of the code that is there now, and of is_complete */
	uint64_t callers_hash[2]; /* the same without the first frame; zeros if it is unknown */
};

/*
 * The stack pointer and the program counter must be known. `copy` holds `size` bytes from the stack
 * pointer on. If it is NULL, the process's memory is read, so the thread should not be running.
 */
void remote_unwind(struct remote_space *space, const struct remote_registers *registers,
		   const void *copy, size_t size, struct remote_stack *stack);

#endif
