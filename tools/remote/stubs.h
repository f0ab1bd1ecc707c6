/* Sees through the stubs that the shim runs in place of a program's code and return addresses. */
#ifndef LTTCTF_REMOTE_STUBS_H
#define LTTCTF_REMOTE_STUBS_H

#include "tools/remote/frame.h"

/*
 * If the frame is in a stub, moves it to the matching place in the program. Returns false if that
 * cannot be read, as for a stub that was first used just before the process ended.
 */
bool remote_leave_stub(struct remote_frame *frame);

#endif
