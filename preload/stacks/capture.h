/* Numbers call stacks. Each distinct one goes to the journal once, as lttctf:stack. */
#ifndef LTTCTF_PRELOAD_STACKS_CAPTURE_H
#define LTTCTF_PRELOAD_STACKS_CAPTURE_H

#include "liblttctf/process/thread-list.h"

/* Returns the id of the caller's stack, or 0 if there was no room to store it. */
uint32_t stacks_capture(struct lttctf_thread *thread, unsigned int level, unsigned int depth);

/* For a forked child, whose trace has none of its parent's stacks. Needs the process lock. */
void stacks_forget(void);

#endif
