/* A process that writes to some of a buffer file's rings: the file's own, or a guest. */
#ifndef LTTCTF_SESSIOND_DRAIN_PRODUCER_H
#define LTTCTF_SESSIOND_DRAIN_PRODUCER_H

#include "tools/sessiond/session/session.h"
#include "tools/sessiond/source/exit-status.h"

struct family;

struct writer {
	struct writer *next;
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

/* Adds it to the family if it is new. */
struct writer *writer_of(struct family *family, int32_t pid);

/* Sees to it that a family with no ring has its own process as a writer, for its losses to show. */
void writer_of_file(struct family *family);

void writers_free(struct writer *writers);

void writers_sample_rates(struct family *family);
void writers_clear_counts(struct family *family);
struct writer_status writer_status(const struct family *family, const struct writer *writer);

/* For one that has ended. If it died without exiting, the signal's number or else -1. Otherwise 0.
 */
int writer_crash_signal(struct writer *writer);

/* Once its end has been acted on: neither this daemon nor one that takes over sees that again. */
void writer_close_case(struct writer *writer);

#endif
