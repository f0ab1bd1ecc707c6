/*
 * One pass over a set of traces, which follows processes, threads and spans and shows each event to
 * some analyzers. The pieces of one image, as in rotated chunks, make one process.
 */
#ifndef LTTCTF_ANALYSIS_PASS_ANALYSIS_H
#define LTTCTF_ANALYSIS_PASS_ANALYSIS_H

#include "tools/analysis/pass/event.h"
#include "tools/ctf/read/merge.h"
#include "tools/filter/selection.h"

struct analysis;

/* Its state starts zeroed, but for a pointer to the analysis at its start. Any function but the
 * first two may be NULL. */
struct analyzer {
	size_t size;
	/* Any number for event(), or 0 to see none of the class. */
	int (*classify)(const struct event_class *class);
	void (*event)(void *state, const struct event *event, int operation);
	/*
	 * The thread's innermost span will not end. If `is_last`, it was open until
	 * thread_end_time(); if not, its end is missing from the trace.
	 */
	void (*unfinished)(void *state, struct thread *thread, int operation, bool is_last);
	void (*loss)(void *state, struct thread *thread, const struct ctf_item *item);
	void (*process_start)(void *state, struct process *process);
	/* It has no more events. */
	void (*process_end)(void *state, struct process *process);
	void (*free)(void *state);
};

/* Starts as { 0 }, with these six perhaps set, and must not move. */
struct analysis {
	struct symbols symbols;
	const char *grouping_field; /* of --by */
	size_t top; /* how many rows will be shown; SIZE_MAX for all */
	struct selection *selection;
	bool ignores_leaks; /* which spares finding their source lines */
	bool has_all_needed; /* the trace was recorded with the patterns of its report */

	const struct analyzer *analyzers[MOST_ANALYZERS];
	void *states[MOST_ANALYZERS];
	size_t analyzer_count;

	struct ctf_merge merge;
	int64_t begin;
	int64_t origin; /* the time of the trace's first event */
	int64_t first_time; /* these two are of the events that count */
	int64_t last_time;
	uint64_t event_count;
	bool has_several_hosts;

	struct dictionary processes; /* in the order of their first events */
	struct dictionary latest_by_pid;
	struct dictionary sources;
	struct dictionary labels;
	struct dictionary texts;
	struct class_cache classes;
	struct stream_state *streams;
	struct stream_state *last_stream;
	struct arena arena;
};

/* Returns the analyzer's state, which is made at the first call. That must precede the start. */
void *analysis_add(struct analysis *analysis, const struct analyzer *analyzer);

void analysis_start(struct analysis *analysis, const struct ctf_trace_set *set,
		    struct ctf_range range);

/* Analyzes the next item and returns it. NULL is the end. */
const struct ctf_item *analysis_next(struct analysis *analysis);

void analysis_free(struct analysis *analysis);

/* The latest image seen so far with this pid, on the host of that process; or NULL. */
struct process *analysis_find_process(const struct analysis *analysis, const struct process *beside,
				      int64_t pid);

static inline const char *analysis_intern(struct analysis *analysis, const char *text)
{
	return dictionary_intern(&analysis->texts, text, strlen(text));
}

/* For analyzers that want every event. */
int classify_all(const struct event_class *class);

#endif
