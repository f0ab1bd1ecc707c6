/*
 * Reads from .eh_frame how to get from a function's frame to its caller's. It follows the stack
 * pointer, the frame pointer, rbx and the return address, which is all that compiled code and the
 * loader need. It reads only the module's segments, whatever the tables say.
 */
#ifndef LTTCTF_PRELOAD_STACKS_CFI_H
#define LTTCTF_PRELOAD_STACKS_CFI_H

#include <link.h>

#include "preload/stacks/cfi-program.h"

/* `index` is the .eh_frame_hdr of the module that holds `pc`. */
struct frame_rule cfi_find_rule(const struct dl_phdr_info *segments, const void *index,
				uintptr_t pc, struct cfi_machine *machine);

#endif
