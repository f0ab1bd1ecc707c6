/* Keeps a drain's progress in its ring, in step with the trace, for a daemon that takes over. */
#ifndef LTTCTF_SESSIOND_DRAIN_CHECKPOINT_H
#define LTTCTF_SESSIOND_DRAIN_CHECKPOINT_H

#include "tools/sessiond/drain/drain.h"

/* Whatever is stored or counted between these two is undone if the daemon is killed there. */
void checkpoint_begin(struct drain *drain);
void checkpoint_commit(struct drain *drain, uint64_t position);

/* Returns the losses that were counted but that no packet showed. */
struct counts checkpoint_restore(struct drain *drain);

#endif
