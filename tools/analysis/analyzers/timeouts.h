/*
 * A call that waits out SO_RCVTIMEO or SO_SNDTIMEO gives EAGAIN, as does one that may not wait at
 * all. This follows those options, and so tells the two apart by how long the call took.
 */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_TIMEOUTS_H
#define LTTCTF_ANALYSIS_ANALYZERS_TIMEOUTS_H

#include "tools/analysis/pass/event.h"

/* Starts as { 0 }. */
struct timeouts {
	struct map sockets; /* by process and descriptor */
};

/* It must see the result of every call, also of those that do not count. */
void timeouts_follow(struct timeouts *timeouts, const struct event *event);

/* As event_failure(), or FAILURE_TIMED_OUT. */
int timeouts_failure(const struct timeouts *timeouts, const struct event *event);

#endif
