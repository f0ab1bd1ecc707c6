/* Notices that a process in a flight recorder has crashed, and asks for a snapshot. */
#ifndef LTTCTF_SESSIOND_DRAIN_CRASHES_H
#define LTTCTF_SESSIOND_DRAIN_CRASHES_H

#include "tools/sessiond/drain/subscription.h"

void crashes_detect(struct subscription *subscription, bool has_no_writer);

#endif
