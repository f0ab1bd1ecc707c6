/* Notices that a process in a flight recorder has crashed, and asks for a snapshot. */
#ifndef LTTCTF_SESSIOND_DRAIN_CRASHES_H
#define LTTCTF_SESSIOND_DRAIN_CRASHES_H

#include "tools/sessiond/drain/subscription.h"

void flight_look_for_crashes(struct family *family, bool file_is_orphaned, bool is_census);

#endif
