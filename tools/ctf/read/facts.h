/* Puts together what some traces know of themselves: their sessions, and their processes' ends. */
#ifndef LTTCTF_CTF_READ_FACTS_H
#define LTTCTF_CTF_READ_FACTS_H

#include "tools/common/pairs.h"
#include "tools/ctf/read/trace-set.h"

/* A time in which the rules stayed the same. Times are nanoseconds since the epoch. */
struct ctf_period {
	int64_t serial;
	int64_t begin;
	int64_t end;
	struct pairs settings; /* of the rules and the tracking; none while nothing was recorded */
};

/* One reason for a snapshot. What is not known is 0 or empty. */
struct ctf_cause {
	int64_t time;
	const char *kind; /* command, program, trigger, crash or shutdown */
	int64_t pid;
	const char *program;
	int signal_number;
	const char *event;
};

/* As much of one session as the traces cover. */
struct ctf_recording {
	const char *name;
	int64_t begin;
	int64_t end;
	bool has_stopped; /* otherwise it went on after `end`, for all that the traces say */
	struct ctf_period **periods; /* in order; the first and the last have rules */
	size_t period_count;
	bool lacks_periods;
	const char *omission; /* names the processes of -p that were refused, or is NULL */
	struct dictionary causes; /* struct ctf_cause */
	struct map chunks; /* the numbers of those that are here */
	int64_t first_chunk; /* these three are 0 if there is none */
	int64_t last_chunk;
	int64_t last_continued_chunk; /* the session went on after it */
	bool has_earlier_trace; /* `recover` wrote its last events apart from the others */
	size_t sections_before_recovery; /* how many of its lines `session` are from those others */

	struct dictionary periods_by_serial;
};

/* Each tells more than those before it. */
enum ctf_process_state { CTF_RUNNING, CTF_ENDED, CTF_EXITED, CTF_KILLED };

/* A search of one process's memory for lost blocks. */
struct ctf_scan {
	int64_t time;
	const char *note; /* it follows the process's name; or is empty */
	const char **heaps; /* the lists of the facts `heap`; none if the scan failed */
	size_t heap_count;
};

struct ctf_process_end {
	const struct ctf_recording *recording;
	int64_t time; /* it ran at least until then; 0 if nothing is known */
	enum ctf_process_state state;
	int number; /* the exit status or the signal */
	const char *title; /* the latest that it gave itself, or NULL */
	const struct ctf_scan *scan; /* the latest, or NULL */
};

/* What `convert` left out of a copy. Each text is empty unless that option was given. */
struct ctf_selection {
	const char *patterns;
	const char *filter;
	bool has_range;
};

struct ctf_trace_facts {
	const struct ctf_recording *recording; /* NULL if the trace does not say */
	bool is_original_chunk; /* so no other trace of its session has any of its events */
};

/* Starts as { 0 }. */
struct ctf_facts {
	struct dictionary recordings;
	struct dictionary selections;
	bool was_scan_asked;
	const char *untraced; /* a program that could not load the shim, or NULL */
	struct ctf_trace_facts *traces; /* by index */
	struct dictionary ends_by_image;
	struct dictionary ends_by_pid;
	bool has_sampled_heap; /* a session had --sample-bytes, or an event has shown that */
	struct dictionary scans;
	struct arena arena;
};

void ctf_facts_read(struct ctf_facts *facts, const struct ctf_trace_set *set);
void ctf_facts_free(struct ctf_facts *facts);

/* Returns NULL if nothing is known of how this process of the trace ended. */
const struct ctf_process_end *ctf_facts_end_of(const struct ctf_facts *facts,
					       const struct ctf_trace *trace, int64_t pid);

#endif
