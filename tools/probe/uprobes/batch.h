/*
 * Uprobes whose records have one layout, as one event of tracefs. Unlike the uprobes that
 * perf_event_open() makes by itself, these can be inherited by new threads and processes, and the
 * kernel reads their arguments while the thread is at the probe.
 */
#ifndef LTTCTF_PROBE_UPROBES_BATCH_H
#define LTTCTF_PROBE_UPROBES_BATCH_H

#include "tools/probe/uprobes/plan.h"

/*
 * A record has a header, the uprobe's index in the plan, a word for each argument that is in
 * memory, and then the strings. These share so many words, since old kernels drop a record over 2
 * KiB.
 */
#define RECORD_HEADER_SIZE 16
#define STRING_WORDS 192

struct batch {
	struct batch *next;
	const struct plan *plan;
	unsigned int serial;
	unsigned int words;
	unsigned int strings;
	bool has_stack;
	uint64_t tracefs_id;
	struct opening *openings;
};

/* Opens tracefs, and removes what killed probes have left. Returns NULL, or what uprobes need. */
const char *batches_init(void);

/* Adds the plan's batches to the list. Returns 0 or an errno value. */
int batches_define(const struct plan *plan, struct batch **list);

/* All its events must have been closed. Any thread may call it. */
void batch_remove(struct batch *batch);

static inline size_t batch_string_size(const struct batch *batch)
{
	return STRING_WORDS / batch->strings * sizeof(uint64_t);
}

#endif
