/* What of lttctf a running process has in it, as the buffer files that it maps tell. */
#ifndef LTTCTF_CTL_TARGET_SHIM_STATE_H
#define LTTCTF_CTL_TARGET_SHIM_STATE_H

#include <stdbool.h>
#include <stdint.h>

struct shim_state {
	bool has_runtime; /* of its own, for its tracepoints */
	bool has_shim; /* though an idle process keeps the file of an attachment that is over */
	bool is_preloaded;
	bool stays; /* the shim is preloaded, or attached until `lttctf detach` */
};

struct shim_state shim_state_of(int32_t pid);

#endif
