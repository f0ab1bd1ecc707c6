/*
 * Runs of one program mostly have the same metadata but for the env block and the trace's UUID.
 * Such traces share one copy of their types and plans, which are most of what a trace costs.
 */
#ifndef LTTCTF_CTF_READ_METADATA_CACHE_H
#define LTTCTF_CTF_READ_METADATA_CACHE_H

#include "tools/common/buffer.h"
#include "tools/common/dictionary.h"
#include "tools/ctf/model/metadata.h"

struct ctf_trace;

/*
 * `metadata` belongs to `trace` and was parsed from `text`. If an earlier trace has the same types,
 * this makes `metadata` point to those, and returns that trace. Otherwise it returns NULL.
 */
const struct ctf_trace *ctf_cache_types(struct dictionary *cache, const struct ctf_trace *trace,
					struct ctf_metadata *metadata, const struct buffer *text);

/*
 * JSON is slow to parse, so CTF 2 is looked up first. If an earlier trace has the types of `text`,
 * this sets `model` to that trace and returns the metadata. Otherwise it returns NULL.
 */
struct ctf_metadata *ctf_cache_find(struct dictionary *cache, const struct buffer *text,
				    const struct ctf_trace **model);

#endif
