/* Looks for a thread at a safe moment, and has it load the shim. */
#ifndef LTTCTF_ATTACH_SEARCH_H
#define LTTCTF_ATTACH_SEARCH_H

#include "tools/attach/request.h"
#include "tools/attach/tracee.h"

/* How long a thread may take to load the shim and call it. */
#define LOAD_PATIENCE_MS 10000

/*
 * The caller must have no children. It gives up at the deadline, or when `parent` no longer is its
 * parent. ATTACH_GONE means that the image has ended, perhaps by an exec.
 */
enum attach_status search_and_load(const struct attach_request *request, struct tracee *tracee,
				   uint64_t deadline_ns, pid_t parent,
				   struct attach_result *result);

#endif
