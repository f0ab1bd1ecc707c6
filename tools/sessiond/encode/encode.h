/* Checks a run of event records against their descriptors, and encodes them as CTF events. */
#ifndef LTTCTF_SESSIOND_ENCODE_ENCODE_H
#define LTTCTF_SESSIOND_ENCODE_ENCODE_H

#include "tools/sessiond/encode/event-kinds.h"

/* An encoded event is never longer than its record, but a store may reach this far past it. */
#define ENCODE_SLACK sizeof(uint64_t)

struct encoder {
	struct event_kinds *kinds;
	const struct buffer_file *file;
	uint64_t latest_plausible_time;
	char *start;
	char *out;
	unsigned int spare_bits; /* in the byte before `out` */
	uint64_t count;
	uint64_t first_time; /* set with the first event */
	uint64_t last_time; /* no event is given an earlier one */
};

/* Returns the first record that is not a valid event, or `end`. */
const char *encode_events(struct encoder *encoder, const char *at, const char *end);

#endif
