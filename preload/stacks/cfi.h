/*
 * Reads from .eh_frame how to get from a function's frame to its caller's. It follows the stack
 * pointer, the frame pointer and the return address, which is all that compiled code needs.
 */
#ifndef LTTCTF_PRELOAD_STACKS_CFI_H
#define LTTCTF_PRELOAD_STACKS_CFI_H

#include "preload/stacks/cfi-program.h"

/* `index` is the .eh_frame_hdr of the module that holds `pc`. */
struct frame_rule cfi_find_rule(const void *index, uintptr_t pc);

#endif
