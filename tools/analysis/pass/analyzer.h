/* What an analyzer provides, and the state of the analysis that all analyzers share. */
#ifndef LTTCTF_ANALYSIS_PASS_ANALYZER_H
#define LTTCTF_ANALYSIS_PASS_ANALYZER_H

#include "tools/analysis/pass/event.h"
#include "tools/ctf/read/flaws.h"
#include "tools/ctf/read/merge.h"
#include "tools/filter/selection.h"

/* In a live analysis, it stands for the names that are too many to keep. */
#define OTHER_NAME "(other)"

struct analysis;

/* Its state starts zeroed, but for a pointer to the analysis at its start. Any function but the
 * first two may be NULL. */
struct analyzer {
	size_t size;
	/* Any number for event(), or 0 to see none of the class. */
	int (*classify)(const struct event_class *class);
	void (*event)(void *state, const struct event *event);
	/* Called as it is added. Analyzers that this adds hear of everything before it does. */
	void (*start)(void *state);
	/*
	 * The thread's innermost span will not end. If `is_last`, it was open until
	 * span_end_time(); if not, its end is missing from the trace.
	 */
	void (*unfinished)(void *state, struct thread *thread, bool is_last);
	void (*loss)(void *state, struct thread *thread, const struct ctf_item *item);
	void (*process_start)(void *state, struct process *process);
	/* It has no more events. */
	void (*process_end)(void *state, struct process *process);
	void (*free)(void *state);
	/* It also sees what follows the range, up to the ends of the spans that were open then. To
	 * the others, those spans are unfinished. */
	bool follows_spans_to_end;
};

/* Starts as { 0 }, with these six perhaps set, and must not move. */
struct analysis {
	struct symbols symbols;
	const char *grouping_field; /* of --by */
	size_t top; /* how many rows will be shown; SIZE_MAX for all */
	struct selection *selection; /* required */
	const struct suppressions *suppressions; /* of --suppress, or NULL */
	bool ignores_leaks; /* which spares finding their source lines */
	bool has_all_needed; /* the trace was recorded with the patterns of its report */

	const struct analyzer *analyzers[MAX_ANALYZERS];
	void *states[MAX_ANALYZERS];
	size_t analyzer_count;

	struct ctf_facts facts;
	struct ctf_flaws flaws;
	struct ctf_merge merge;
	int64_t begin;
	int64_t end;
	bool is_live; /* so more may come after a report */
	bool is_cut_at_end; /* the trace goes on after the range */
	bool is_past_end; /* of the range */
	int64_t trace_start; /* the time of the trace's first event */
	int64_t first_time; /* these two are of the range, or else of the events that count */
	int64_t last_time;
	uint64_t event_count;
	uint64_t request_count;
	bool has_several_hosts;
	bool has_system_calls; /* so far */
	bool has_lttng_events; /* of its wrappers for libc, or of functions */
	bool has_guessed_ends; /* a span was open in a process whose end the trace does not know */

	struct dictionary processes; /* in the order of their first events */
	/* Its keys say what could not be seen in which program, and its values if the probe said
	 * so. */
	struct dictionary notices;
	struct dictionary latest_by_pid;
	struct dictionary child_pids; /* see analysis_child_pid() */
	struct dictionary images; /* struct image_state */
	struct span_pairer pairer;
	struct dictionary labels;
	struct dictionary texts;
	struct class_cache classes;
	struct stream_state *streams;
	struct stream_state *last_stream;
	struct arena arena;
};

static inline void *value_after(const struct dictionary *dictionary, const void *value)
{
	size_t index = value ? dictionary_index(value) + 1 : 0;

	return index < dictionary->count ? dictionary->values[index] : NULL;
}

/* Declares `value`, and points it at each value of the dictionary, oldest first. */
#define FOR_EACH_VALUE(type, value, dictionary) \
	for (type *value = NULL; (value = value_after(dictionary, value));)

/* Calls this function of each analyzer that has it. */
#define NOTIFY_ANALYZERS(analysis, function, ...)                                   \
	for (size_t at = 0; at < (analysis)->analyzer_count; at++) {                \
		if ((analysis)->analyzers[at]->function)                            \
			(analysis)->analyzers[at]->function((analysis)->states[at], \
							    ##__VA_ARGS__);         \
	}

static inline const char *analysis_intern(struct analysis *analysis, const char *text)
{
	return dictionary_intern(&analysis->texts, text, strlen(text));
}

#endif
