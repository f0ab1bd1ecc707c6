/* What a session's rules need of a running process, so that nothing is loaded in vain. */
#ifndef LTTCTF_CTL_TARGET_NEEDS_H
#define LTTCTF_CTL_TARGET_NEEDS_H

#include "liblttctf/shared/layout.h"
#include "tools/common/pairs.h"

struct target_needs {
	bool probe; /* some events are seen from outside */
	bool shim; /* whichever way system calls are seen */
	bool syscalls;
	enum lttctf_syscalls_by syscalls_by;
	bool tracepoints; /* some rule may match the program's own */
	bool usdt; /* the shim patches these in a new program, and uprobes serve a running one */
	bool uprobes;
	bool calls; /* a table of --call must be bound, even where the shim is there already */
};

/* The settings must have been checked. It leaves `calls` false. */
struct target_needs target_needs_of(const struct pairs *settings);

static inline bool needs_inside(const struct target_needs *needs)
{
	return needs->shim || needs->tracepoints;
}

/* Those of the patterns that are for events seen from outside. The caller frees them. */
char *outside_patterns_of(const char *patterns);

#endif
