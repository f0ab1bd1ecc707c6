/* What has to be known of the traces before any is converted. */
#ifndef LTTCTF_CONVERT_INPUTS_H
#define LTTCTF_CONVERT_INPUTS_H

#include "tools/filter/selection.h"

/* Whether the first packet of some stream is encrypted. */
bool inputs_are_encrypted(const struct ctf_trace_set *set);

/* Whether some stream has more classes of event than a type-1 header has short ids. */
bool inputs_need_type2(const struct ctf_trace_set *set);

/* Whether a selected event has a stack, a function or a lock, whose names need other events. */
bool inputs_need_symbol_events(const struct ctf_trace_set *set, const struct selection *selection);

/* Whether it is one of those events, which describe the process, a module or a stack. */
bool is_symbol_event(const struct ctf_item *item);

/* Every copy keeps the notices of what the shim could not see, so that its reports can warn. */
bool inputs_have_notices(const struct ctf_trace_set *set);
bool is_notice(const struct ctf_item *item);

/* The env block of a trace that is made from several. */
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
