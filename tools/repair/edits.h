/* Works out how to cut the damage from a stream, keeping every intact event that it can. */
#ifndef LTTCTF_REPAIR_EDITS_H
#define LTTCTF_REPAIR_EDITS_H

#include "tools/ctf/read/stream.h"
#include "tools/repair/files.h"

/* For the fault that the stream has just returned. The caller frees the head's data. */
struct edit edit_for_fault(const struct ctf_stream *stream);

#endif
