/*
 * Reads from .eh_frame how to get from a function's frame to its caller's. It follows the stack
 * pointer, the frame pointer and the return address, which is all that compiled code needs.
 */
#ifndef LTTCTF_PRELOAD_STACKS_CFI_H
#define LTTCTF_PRELOAD_STACKS_CFI_H

#include <stdint.h>

/* The CFA is what the stack pointer was before the call. */
enum frame_kind {
	FRAME_UNKNOWN,
	FRAME_OUTERMOST,
	FRAME_SIGNAL,
	FRAME_FROM_SP, /* the CFA is the stack pointer plus cfa_offset */
	FRAME_FROM_FP,
	FRAME_REALIGNED, /* the CFA is stored at the frame pointer plus cfa_offset */
};

/* The other offsets are from the CFA. One of 0 means that the frame pointer was not saved. */
struct frame_rule {
	enum frame_kind kind;
	int32_t cfa_offset;
	int32_t return_offset;
	int32_t fp_offset;
};

/* `index` is the .eh_frame_hdr of the module that holds `pc`. */
struct frame_rule cfi_find_rule(const void *index, uintptr_t pc);

#endif
