/* A process that writes to some of a buffer file's rings: the file's own, or a guest. */
#ifndef LTTCTF_SESSIOND_DRAIN_PRODUCER_H
#define LTTCTF_SESSIOND_DRAIN_PRODUCER_H

#include "tools/sessiond/drain/drain.h"
#include "tools/sessiond/source/exit-status.h"

struct writer {
	struct writer *next;
	const struct trace_map *traces;
	struct drain *drains; /* a list */
	int32_t pid;
	struct fate fate; /* watched for a flight recorder only */
	bool is_judged; /* it has ended, and we have asked how */
	bool is_sampled;
	uint64_t events_before_clear;
	uint64_t lost_before_clear;
	/* Two earlier counts, for its rate. */
	struct rate_sample {
		uint64_t events;
		uint64_t ns;
	} older, newer;
};

#define FOR_EACH_WRITER(name, list) for (struct writer *name = (list); name; (name) = (name)->next)

/* Adds it to the list if it is new. */
struct writer *writer_of(struct writer **writers, const struct trace_map *traces, int32_t pid);

void writers_free(struct writer *writers);

void writers_sample_rates(struct writer *writers);
void writers_clear_counts(struct writer *writers);
struct writer_status writer_status(const struct writer *writer);

/* For one that has ended. If it died without exiting, the signal's number or else -1. Otherwise 0.
 */
int writer_crash_signal(struct writer *writer);

/* Once its end has been acted on: neither this daemon nor one that takes over sees that again. */
void writer_close_case(struct writer *writer);

#endif
