/*
 * Says which traces describe one process image. Those are its chunks and snapshots, which have one
 * `image_id`, and the traces that others wrote of it: the probe, or a shim that was attached.
 */
#ifndef LTTCTF_CTF_READ_IMAGES_H
#define LTTCTF_CTF_READ_IMAGES_H

#include "tools/ctf/read/trace-set.h"

/*
 * The trace that stands for all those of this one's image. It was written inside the process, if
 * any was. A trace without an `image_id` stands for itself.
 */
const struct ctf_trace *ctf_primary_trace(const struct ctf_trace *trace);

/* Whether it was written from outside its process. */
bool ctf_trace_is_from_outside(const struct ctf_trace *trace);

/* Whether its writer came to a process that was running already. */
bool ctf_trace_is_attached(const struct ctf_trace *trace);

#endif
