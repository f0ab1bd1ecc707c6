/* Checks and counts events quickly, by skipping their fields rather than decoding them. */
#ifndef LTTCTF_CTF_READ_STREAM_COUNT_H
#define LTTCTF_CTF_READ_STREAM_COUNT_H

#include "tools/ctf/read/stream-state.h"

/*
 * Skips the intact events that need no plan, up to the first that does, and adds them to `counts`
 * by their index. Call it between items.
 */
void ctf_stream_count(struct ctf_stream *stream, uint64_t *counts);

#endif
