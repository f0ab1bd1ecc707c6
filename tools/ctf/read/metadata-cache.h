/*
 * Runs of one program mostly have the same metadata but for the env block and the trace's UUID.
 * Such traces share one copy of their types and plans, which are most of what a trace costs.
 */
#ifndef LTTCTF_CTF_READ_METADATA_CACHE_H
#define LTTCTF_CTF_READ_METADATA_CACHE_H

#include "tools/common/buffer.h"
#include "tools/ctf/read/trace-set.h"

/* May give the trace a model, and smaller metadata. `text` is what its metadata was parsed from. */
void ctf_share_types(struct ctf_trace *trace, const struct buffer *text);

void ctf_sharing_free(struct ctf_trace_set *set);

#endif
