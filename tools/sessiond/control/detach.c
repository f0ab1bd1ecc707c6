#include "tools/sessiond/control/detach.h"

#include "tools/sessiond/collector/guests.h"
#include "tools/sessiond/control/lifecycle.h"

struct detachment {
	struct daemon *daemon;
	const struct pairs *request;
	struct pairs *reply;
};

static bool is_named(const struct pairs *request, int32_t pid)
{
	FOR_EACH_PAIR(pair, request) {
		if (pair_is(pair, "pid") && strtol(pair->value, NULL, 10) == pid)
			return true;
	}
	return false;
}

static void detach_if_named(struct process *process, void *context)
{
	const uint64_t late_shim = LTTCTF_BUFFER_HAS_SHIM | LTTCTF_BUFFER_ATTACHED;
	const struct detachment *detachment = context;
	const struct buffer_file *file = &process->file;

	/* The shim may be setting another flag. The change of the generation publishes this one. */
	if (process_open(process, &detachment->daemon->collector->sessions, true) &&
	    !process->ended_ns && (file->header.flags & late_shim) == late_shim &&
	    is_named(detachment->request, file->header.pid) &&
	    !(__atomic_fetch_or(&buffer_file_live_header(file)->flags, LTTCTF_BUFFER_DETACH,
				__ATOMIC_RELAXED) &
	      LTTCTF_BUFFER_DETACH))
		pairs_add_number(detachment->reply, "detached", file->header.pid);
	process_release(process);
}

void detach_processes(struct daemon *daemon, const struct pairs *request, struct pairs *reply)
{
	struct process_table *processes = &daemon->collector->processes;

	process_table_refresh(processes);
	process_table_walk(processes, detach_if_named,
			   &(struct detachment){ daemon, request, reply });
	/* A shim looks at its flags when the generation has changed. */
	lifecycle_publish(daemon);
	guests_end_detached(daemon->collector);
}
