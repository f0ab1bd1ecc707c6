/*
 * sched:state: what /proc shows of each thread. Nothing here stops or signals a thread, or takes a
 * reference to one of its files. All that is read from it is untrusted.
 */
#ifndef LTTCTF_PROBE_STATE_H
#define LTTCTF_PROBE_STATE_H

#include "tools/probe/source.h"

extern const struct source state_source;

#endif
