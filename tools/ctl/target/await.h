/* Waits while running processes are traced. */
#ifndef LTTCTF_CTL_TARGET_AWAIT_H
#define LTTCTF_CTL_TARGET_AWAIT_H

#include "tools/ctl/client/scanner.h"
#include "tools/ctl/target/targets.h"

enum await_result { AWAIT_ALL_ENDED, AWAIT_TIME_IS_UP, AWAIT_INTERRUPTED, AWAIT_NO_SESSION };

/*
 * It also waits for the children that the session has come to trace, and restarts a daemon that
 * dies. The signals that ask a command to end must be blocked. A duration of 0 sets no limit.
 */
enum await_result targets_await(struct targets *targets, struct connection *daemon,
				struct scanner *scanner, uint64_t duration_ns);

#endif
