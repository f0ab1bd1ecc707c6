/*
 * Losses that are in no process's trace, because the disk was full or the process had no buffer
 * file. They get a trace of their own, so that a reader finds as many as the session counted.
 */
#ifndef LTTCTF_SESSIOND_SESSION_ORPHAN_LOSSES_H
#define LTTCTF_SESSIOND_SESSION_ORPHAN_LOSSES_H

#include "tools/sessiond/session/session.h"

/* Losses that cannot be stored stay in the store's totals. */
void orphan_losses_store(struct session *session, struct store *store);

#endif
