/* Answers the daemon's requests, which tools/protocol/probe.h lists. */
#ifndef LTTCTF_PROBE_REQUESTS_H
#define LTTCTF_PROBE_REQUESTS_H

#include "liblttctf/shared/layout.h"
#include "tools/common/pairs.h"

void requests_init(int rundir, const struct lttctf_control *control);

/* Returns whether the request gets a reply. */
bool request_answer(const struct pairs *request);

#endif
