/* Holds an exiting process for each recording that wants to scan it for lost blocks. */
#ifndef LTTCTF_PRELOAD_IMAGE_EXIT_SCAN_H
#define LTTCTF_PRELOAD_IMAGE_EXIT_SCAN_H

#include <stdint.h>

/*
 * `frame_end` is that of a function which has saved all the registers that calls must keep. Below
 * those, the stack has only what is left of calls that have returned, and would hide leaks.
 */
void exit_scan_await(const void *frame_end);

/* For a handler of exit(): the end of the frame in which libc runs the handlers. */
const void *exit_scan_find_frame(const void *handlers_frame_end, uintptr_t exit_function);

#endif
