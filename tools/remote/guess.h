/* Steps that no table vouches for. Each checks what it finds against the code, as far as it can. */
#ifndef LTTCTF_REMOTE_GUESS_H
#define LTTCTF_REMOTE_GUESS_H

#include "tools/remote/frame.h"

/* Sets the frame pointer of a frame whose rule needs it, when /proc did not give it. */
bool guess_frame_pointer(struct remote_frame *frame);

/* Gives a frame that has no rule its caller's registers. */
bool guess_step(struct remote_frame *frame);

#endif
