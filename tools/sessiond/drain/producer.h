/* A process that writes to rings of a buffer file: the file's maker, or a sharing child. */
#ifndef LTTCTF_SESSIOND_DRAIN_PRODUCER_H
#define LTTCTF_SESSIOND_DRAIN_PRODUCER_H

#include "tools/common/process-title.h"
#include "tools/sessiond/drain/drain.h"

struct producer {
	struct producer *next;
	const struct trace_map *traces;
	struct drain *drains; /* a list */
	int32_t pid;
	struct exit_watch *exit_watch; /* the next member, unless it is the file's maker */
	struct exit_watch child_watch;
	bool exit_is_handled; /* it has ended, and was checked for a crash */
	char title[PROCESS_TITLE_SIZE]; /* the latest that it gave itself, or "" */
	uint64_t first_seen_ns;
	uint64_t title_read_ns;
	bool is_sampled;
	uint64_t events_before_clear;
	uint64_t lost_before_clear;
	/* Its rate is measured from these two earlier counts. */
	struct rate_sample {
		uint64_t events;
		uint64_t ns;
	} older, newer;
};

#define FOR_EACH_PRODUCER(name, list) \
	for (struct producer *name = (list); name; (name) = (name)->next)

/* Finds the producer with this pid, or adds one to the list. */
struct producer *producer_get(struct producer **producers, const struct trace_map *traces,
			      int32_t pid);

void producers_free(struct producer *producers);

/* Its exit watch must be up to date. */
void producer_read_title(struct producer *producer);

/* It also reads their titles, less often the older they are. */
void producers_watch_exits(struct producer *producers, bool has_no_writer);
void producers_sample_rates(struct producer *producers);
void producers_clear_counts(struct producer *producers);

/* Whether the probe has closed the file, as when its journal was full, and the process runs on. */
bool producer_was_left(const struct producer *producer);

struct process_status producer_status(const struct producer *producer);

/* It must have ended. Returns 0 if it exited, or else the fatal signal, or -1 if unknown. */
int producer_crash_signal(const struct producer *producer);

/* After this, neither this daemon nor the next one reports its end again. */
void producer_mark_exit_handled(struct producer *producer);

#endif
