/* Recognises the common shapes of header and event, which are read without running their plans. */
#ifndef LTTCTF_CTF_MODEL_FAST_PATHS_H
#define LTTCTF_CTF_MODEL_FAST_PATHS_H

#include "tools/ctf/model/metadata.h"

/* Sets the stream's `compact` and its events' `skip_steps`. Call it once their plans are made. */
void ctf_find_fast_paths(struct ctf_metadata *metadata, struct ctf_stream_plan *stream);

#endif
