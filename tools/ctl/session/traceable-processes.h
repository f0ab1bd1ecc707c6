/* The processes that this user's sessions can trace, as /proc shows them. It needs no daemon. */
#ifndef LTTCTF_CTL_SESSION_TRACEABLE_PROCESSES_H
#define LTTCTF_CTL_SESSION_TRACEABLE_PROCESSES_H

#include "liblttctf/shared/layout.h"
#include "tools/common/nearest.h"
#include "tools/common/pairs.h"

struct census {
	struct census_entry {
		int32_t pid;
		char program[LTTCTF_NAME_SIZE];
		bool has_shim;
	} * items; /* the caller frees them */
	size_t count;
	size_t capacity;
	/* Those whose control file was deleted, and which no session can reach any more. */
	size_t cut_off_count;
	struct census_entry first_cut_off;
};

struct census census_take(void);

/* If any are cut off, says so and adds that to the reply's notices. */
void census_warn(const struct census *census, struct pairs *reply);

#endif
