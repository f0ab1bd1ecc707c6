/* The env block of a trace that is made from several. */
#ifndef LTTCTF_CONVERT_ENV_H
#define LTTCTF_CONVERT_ENV_H

#include "tools/ctf/read/trace-set.h"

struct env {
	struct ctf_env_entry *entries;
	size_t count;
};

/* Whether all the traces give this name one value, or all lack it. */
bool env_is_shared(const struct ctf_trace_set *set, const char *name);

/* The entries that all traces share, except those that `overrides` replaces. */
struct env env_merge(struct arena *arena, const struct ctf_trace_set *set,
		     const struct ctf_env_entry *overrides, size_t override_count);

#endif
