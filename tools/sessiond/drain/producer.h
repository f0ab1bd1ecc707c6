/* A process that writes to some of a buffer file's rings: the file's own, or a guest. */
#ifndef LTTCTF_SESSIOND_DRAIN_PRODUCER_H
#define LTTCTF_SESSIOND_DRAIN_PRODUCER_H

#include "tools/sessiond/drain/drain.h"
#include "tools/sessiond/source/exit-status.h"

struct producer {
	struct producer *next;
	const struct trace_map *traces;
	struct drain *drains; /* a list */
	int32_t pid;
	struct exit_watch exit_watch; /* watched for a flight recorder only */
	bool exit_is_handled; /* it has ended, and we have asked how */
	bool is_sampled;
	uint64_t events_before_clear;
	uint64_t lost_before_clear;
	/* Two earlier counts, for its rate. */
	struct rate_sample {
		uint64_t events;
		uint64_t ns;
	} older, newer;
};

#define FOR_EACH_PRODUCER(name, list) \
	for (struct producer *name = (list); name; (name) = (name)->next)

/* Adds it to the list if it is new. */
struct producer *producer_get(struct producer **producers, const struct trace_map *traces,
			      int32_t pid);

void producers_free(struct producer *producers);

void producers_sample_rates(struct producer *producers);
void producers_clear_counts(struct producer *producers);
struct process_status producer_status(const struct producer *producer);

/* For one that has ended. If it died without exiting, the signal's number or else -1. Otherwise 0.
 */
int producer_crash_signal(struct producer *producer);

/* Once its end has been acted on: neither this daemon nor one that takes over sees that again. */
void producer_mark_exit_handled(struct producer *producer);

#endif
