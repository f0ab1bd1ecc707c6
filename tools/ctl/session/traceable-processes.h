/* The processes that this user's sessions can trace, as /proc shows them. It needs no daemon. */
#ifndef LTTCTF_CTL_SESSION_TRACEABLE_PROCESSES_H
#define LTTCTF_CTL_SESSION_TRACEABLE_PROCESSES_H

#include "liblttctf/shared/layout.h"
#include "tools/common/nearest.h"
#include "tools/common/pairs.h"
#include "tools/common/process-title.h"

struct traceable_processes {
	struct traceable_process {
		int32_t pid;
		char program[LTTCTF_NAME_SIZE];
		char title[PROCESS_TITLE_SIZE]; /* the same, unless it has given itself one */
		bool has_shim;
	} * items; /* the caller frees them */
	size_t count;
	size_t capacity;
	/* The processes whose control file was deleted, which no session can reach any more. */
	size_t unreachable_count;
	struct traceable_process first_unreachable;
};

struct traceable_processes traceable_processes_find(void);

/* If any are unreachable, it says so and adds that to the reply's notices. */
void traceable_processes_warn(const struct traceable_processes *processes, struct pairs *reply);

#endif
