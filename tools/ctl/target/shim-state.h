/* What of lttctf a running process has in it, as the buffer files that it maps tell. */
#ifndef LTTCTF_CTL_TARGET_SHIM_STATE_H
#define LTTCTF_CTL_TARGET_SHIM_STATE_H

#include <stdbool.h>

#include "liblttctf/shared/layout.h"

struct shim_state {
	char program[LTTCTF_NAME_SIZE];
	bool has_runtime; /* of its own, for its tracepoints */
	bool has_shim; /* though an idle process keeps the file of an attachment that is over */
	bool is_preloaded;
	bool stays; /* the shim is preloaded, or attached until `lttctf detach` */
};

/* Whether a buffer file with these flags is of such a shim. */
static inline bool shim_stays(uint64_t flags)
{
	if (flags & LTTCTF_BUFFER_ATTACHED)
		return (flags & LTTCTF_BUFFER_STAYS_ATTACHED) && !(flags & LTTCTF_BUFFER_DETACH);
	return flags & LTTCTF_BUFFER_HAS_SHIM;
}

struct shim_state shim_state_of(int32_t pid);

#endif
