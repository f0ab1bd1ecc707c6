/* A traced process, as the collector sees it: one buffer file, and what it has for each session. */
#ifndef LTTCTF_SESSIOND_PROCESS_H
#define LTTCTF_SESSIOND_PROCESS_H

#include "tools/sessiond/drain.h"

enum collection {
	COLLECT_FULL_SUB_BUFFERS,
	COLLECT_EVERYTHING, /* but a flight recorder's events stay where they are */
	COLLECT_AND_FINISH,
};

struct process {
	struct buffer_file file;
	struct family *families[LTTCTF_MAX_SESSIONS];
	struct drain **drains; /* by ring; NULL for a ring not adopted */
	size_t drain_capacity;
};

/* `name` must outlive the process. */
void process_init(struct process *process, int rundir, const char *name);

/*
 * Collects for every session. With `look_for_end`, a process that has ended is finished whatever
 * was asked. Returns whether it was finished; its file has then been removed.
 */
bool process_collect(struct process *process, const struct session_table *table,
		     struct drain_workspace *workspace, enum collection what, bool look_for_end);

#endif
