/*
 * Runs --on-rotate for each finished chunk or snapshot, one at a time and in order, and then
 * applies --keep. The control thread does this, so that a slow disk or command never delays
 * collection.
 */
#ifndef LTTCTF_SESSIOND_CONTROL_RETENTION_H
#define LTTCTF_SESSIOND_CONTROL_RETENTION_H

#include "tools/sessiond/collector/collector.h"

/* It also notices when the --pipe command has ended. */
void retention_poll(struct collector *collector, struct session *session);

bool retention_is_done(const struct session *session);

#endif
