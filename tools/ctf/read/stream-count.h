/* Checks and counts events by their outlines, without making values of their fields. */
#ifndef LTTCTF_CTF_READ_STREAM_COUNT_H
#define LTTCTF_CTF_READ_STREAM_COUNT_H

#include "tools/ctf/read/stream-state.h"

/*
 * Passes over the sound events that need no plan, up to the first that does, and adds them to
 * `counts` by their index. Call it between items.
 */
void ctf_stream_skim(struct ctf_stream *stream, uint64_t *counts);

#endif
