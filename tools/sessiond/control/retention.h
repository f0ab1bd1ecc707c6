/*
 * What follows a finished chunk or snapshot: --on-rotate, one at a time and in order, and then
 * --keep. The control thread does this, so that a slow disk or command never holds up collection.
 */
#ifndef LTTCTF_SESSIOND_CONTROL_RETENTION_H
#define LTTCTF_SESSIOND_CONTROL_RETENTION_H

#include "tools/sessiond/collector/collector.h"

/* Also notices the end of the --pipe command. */
void retention_poll(struct collector *collector, struct session *session);

bool retention_is_done(const struct session *session);

#endif
