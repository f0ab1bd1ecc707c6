/* Saves a paused thread's state on its stack, and sends it into the stub. */
#ifndef LTTCTF_ATTACH_FRAME_H
#define LTTCTF_ATTACH_FRAME_H

#include "tools/attach/pause.h"
#include "tools/attach/stub.h"

#define MAX_FPU_SIZE 16384

struct frame {
	uint64_t words[(FRAME_SIZE + MAX_FPU_SIZE) / 8];
	size_t size;
};

/* Reads the state. Returns how much of the thread's stack it will take, or 0 if it has ended. */
size_t frame_read(struct frame *frame, const struct pause *pause);

/*
 * After this has returned true, the thread goes through the stub whatever becomes of us. The stub
 * will map an area of this size.
 */
bool frame_enter_stub(struct frame *frame, const struct pause *pause, const struct tracee *tracee,
		      struct range place, size_t area_size);

#endif
