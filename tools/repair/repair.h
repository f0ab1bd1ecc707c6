/* Removes the damage from a trace, in place. No byte is changed before its original is saved. */
#ifndef LTTCTF_REPAIR_REPAIR_H
#define LTTCTF_REPAIR_REPAIR_H

#include "tools/common/progress.h"
#include "tools/ctf/read/trace-set.h"
#include "tools/repair/files.h"

struct repair {
	/* It is called for each fault that cannot be repaired. */
	void (*give_up)(void *user, const struct ctf_fault *fault);
	void *user;
	struct progress progress;

	uint64_t files; /* that were changed */
	uint64_t bytes_removed;
	uint64_t bytes_read;
};

/* Whether too little of its metadata is left to read any event. */
static inline bool repair_drops_trace(const struct ctf_trace *trace)
{
	return trace->fault.message && (!trace->metadata || !trace->metadata->event_count);
}

/* Prints what it does. Afterwards the sizes of the trace's files are out of date. */
void repair_trace(struct repair *repair, const struct ctf_trace *trace);

#endif
