/* Follows the blocks of each process's heap, for the leaks and memory reports and for timelines. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_HEAP_H
#define LTTCTF_ANALYSIS_ANALYZERS_HEAP_H

#include "tools/analysis/analyzers/block-kinds.h"
#include "tools/analysis/tables/report.h"
#include "tools/suppress/match.h"
#include "tools/symbols/same-lines.h"

#define HEAP_PATTERNS                                                                        \
	"libc:malloc,libc:calloc,libc:realloc*,libc:free,libc:*memalign,libc:aligned_alloc," \
	"libc:*valloc,libc:vfork*"

struct amount {
	uint64_t bytes;
	uint64_t blocks;
};

static inline void amount_add(struct amount *sum, struct amount more)
{
	sum->bytes += more.bytes;
	sum->blocks += more.blocks;
}

enum memory_type { MEMORY_HEAP, MEMORY_ANONYMOUS, MEMORY_SHARED, MEMORY_FILE };

/* A change of what one stack holds, or else the release of something that the trace never saw. */
struct memory_change {
	const struct event *event;
	struct process *process;
	enum memory_type type;
	const struct stack *stack;
	void **slot; /* for the watcher's own record of the stack; NULL for such a release */
	uint64_t address;
	struct amount amount; /* a decrease has wrapped around */
};

/* It hears of the blocks or mappings whose events were selected, even before the range. */
struct memory_watcher {
	void (*on_change)(void *context, const struct memory_change *change);
	void *context;
};

static inline bool memory_is_watched(const struct memory_watcher *watcher,
				     const struct analysis *analysis, const struct event *event)
{
	return watcher->on_change &&
	       (event->is_counted || (event->time < analysis->begin &&
				      selection_matches(analysis->selection, event->item)));
}

static inline void memory_tell(const struct memory_watcher *watcher,
			       const struct memory_change *change)
{
	if (watcher->on_change)
		watcher->on_change(watcher->context, change);
}

/* What one stack allocated in one process. */
struct site {
	const struct stack *stack;
	struct amount allocated;
	struct amount live;
	struct amount at_peak; /* right while peak_number is the heap's; otherwise `live` is */
	uint64_t peak_number;
	struct amount leaked[BLOCK_KIND_COUNT];
	struct amount temporary; /* freed by its thread's very next call of the allocator */
	const struct suppression *entries[BLOCK_POSSIBLE]; /* for the two lost kinds */
	bool has_entries;
	void *watched;
	const char *allocator; /* as in "calloc" */
	bool is_from_calloc;
};

struct heap {
	struct process *process;
	struct map blocks;
	struct map weights; /* of the sampled blocks that stand for more than one */
	struct dictionary sites;
	struct map sites_by_stack;
	struct amount allocated;
	struct amount live;
	struct amount peak;
	uint64_t peak_number;
	int64_t peak_time;
	const struct ctf_scan *scan; /* NULL if the range has none */
	bool has_unscanned; /* among what it leaked, other than blocks that are newer than the scan
			     */
	bool has_ended;
};

/* What one stack allocated in all the processes that have ended. */
struct site_total {
	const struct stack *stack;
	struct amount allocated;
	struct amount temporary;
};

/* What they leaked, from all the stacks that have the same source lines. */
struct leak {
	const struct stack *stack;
	enum block_kind kind;
	struct amount amount;
	uint64_t processes;
	const struct process *first_in;
	const struct process *last_in;
	const char *allocator; /* as in "calloc" */
	bool is_from_calloc;
};

struct heaps {
	struct analysis *analysis;
	struct dictionary totals;
	struct dictionary leaks;
	struct map behind_suppressed; /* by entry: lost blocks that lead on, and all that they lead
					 to */
	struct same_lines same_lines;
	struct memory_watcher watcher;
	struct heap *peak_heap; /* of those that have ended, the only one that keeps its sites */
	uint64_t live_bytes; /* in all that have not */
	uint64_t event_count;
	uint64_t unknown_frees; /* of blocks that were neither seen nor inherited */
	uint64_t late_vfork_frees; /* of such blocks, after the last event of the parent */
	struct amount dropped_by_exec;
	bool has_stacks;
	bool has_frees;
	bool lacks_threads;
};

extern const struct analyzer heap_analyzer;

/* Follows the totals. Gives the headline and returns false, if the trace has nothing for it. */
bool heap_check(const struct heaps *heaps, struct report *report);

#endif
