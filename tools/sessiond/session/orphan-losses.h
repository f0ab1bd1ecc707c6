/*
 * Losses that no process's trace can show, since the disk was full or the process had no buffer
 * file. They go into a trace of their own, so that a reader finds as many as the session counted.
 */
#ifndef LTTCTF_SESSIOND_SESSION_ORPHAN_LOSSES_H
#define LTTCTF_SESSIOND_SESSION_ORPHAN_LOSSES_H

#include "tools/sessiond/session/session.h"

/* Those that cannot be stored stay in the store's totals. */
void orphan_losses_store(struct session *session, struct store *store);

#endif
