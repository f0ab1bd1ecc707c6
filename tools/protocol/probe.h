/*
 * What the daemon and lttctf-probe agree on. The probe's arguments are the daemon's version and the
 * runtime directory's path. It ends when its standard input does, which is a socket for messages as
 * in protocol.h. A reply comes when the request has taken effect, and holds `notice`s. That to
 * `observe` may also hold an `error`, which says why the events cannot be recorded.
 *
 *   renew-rules   write what has happened so far, and then read the control file again
 *   flush         write what has happened so far
 *   observe       follow each `pid` for the `session-id`; with `no-follow` or `launcher`
 *   add-runtime   follow the `pid` of `program` for all sessions, if it maps `file`; no reply
 *
 * Uprobes start at `observe`. There a `function` is a pattern, and a `prototype` is a name, which
 * its `result` type and each `parameter`, as "TYPE NAME", follow.
 */
#ifndef LTTCTF_PROTOCOL_PROBE_H
#define LTTCTF_PROTOCOL_PROBE_H

#include "tools/protocol/rule-list.h"

#define PROBE_NAME "lttctf-probe"
#define PROBE_RUNDIR_FD 3
#define PROBE_EXIT_OTHER_VERSION 3

/* The probe keeps this in the runtime directory, for the next one if it is killed. */
#define PROBE_TARGETS_NAME "observed"

/* For messages about patterns, where the probe has made no buffer file to name its events. */
#define PROBE_EVENT_NAMES "cpu:sample", "cpu:time", "sched:off", "sched:state", "resident:size"

/* Whether some rule may choose an event of the probe. */
static inline bool rules_need_probe(const struct rule_list *rules)
{
	for (size_t i = 0; i < rules->count; i++) {
		if (rules->items[i].action != LTTCTF_RULE_EXCLUDE &&
		    (pattern_reaches_outside(&rules->items[i].pattern) ||
		     pattern_reaches_syscalls(&rules->items[i].pattern)))
			return true;
	}
	return rules->uses_uprobes;
}

#endif
