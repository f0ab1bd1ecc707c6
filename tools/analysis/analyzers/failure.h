/* Whether a libc call failed, and why, in whichever way that call says so. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_FAILURE_H
#define LTTCTF_ANALYSIS_ANALYZERS_FAILURE_H

#include "tools/analysis/tables/report.h"

/* See timeouts.h. */
#define FAILURE_TIMED_OUT 0x40000

/*
 * 0, an errno value, or a code that only failure_name() knows. Being told to try again is no
 * failure. An error that getsockopt() fetches with SO_ERROR is one.
 */
int event_failure(const struct event *event);

/* ENOENT, EAI_NONAME, HOST_NOT_FOUND, thrd_nomem; or a number. */
const char *failure_name(struct report *report, int failure);

/* The same as a phrase. May return NULL. */
const char *failure_reason(int failure);

/* Whether a connection that is still being made can fail in this way. */
bool failure_is_of_connect(int failure);

#endif
