/*
 * Finds which blocks of another process's heap are lost. The process is paused only while its
 * memory is copied. doc/internals/leak-scan.md describes the steps.
 */
#ifndef LTTCTF_SCAN_SCAN_H
#define LTTCTF_SCAN_SCAN_H

#include "liblttctf/shared/exit-scan.h"
#include "tools/common/pairs.h"

struct scan_request {
	int32_t pid;
	uint64_t max_pause_ns;
	/* For a process that is exiting. It waits until this socket, which the scan closes, ends.
	 */
	int waiting_socket; /* or -1 */
	struct lttctf_exit_scan exit;
};

/*
 * Adds `ns`, the monotonic time of the pause, and the values of the facts `heap`. A `note` follows
 * the name of the process, and says why there are none of those, or how they may be wrong.
 */
void scan_process(const struct scan_request *request, struct pairs *result);

#endif
