/* Steps with libunwind, which follows every register and evaluates DWARF's expressions. */
#ifndef LTTCTF_REMOTE_LIBUNWIND_H
#define LTTCTF_REMOTE_LIBUNWIND_H

#include "tools/remote/frame.h"

/* Gives the frame its caller's registers. Returns false if it cannot, or if libunwind is missing.
 */
bool libunwind_step(struct remote_frame *frame);

#endif
