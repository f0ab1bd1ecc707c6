/*
 * Moves one ring's events into its traces, and accounts for every event that is not there: each is
 * stored, or counted as lost or as overwritten.
 */
#ifndef LTTCTF_SESSIOND_DRAIN_H
#define LTTCTF_SESSIOND_DRAIN_H

#include "tools/sessiond/encode.h"
#include "tools/sessiond/family.h"
#include "tools/sessiond/ring-reader.h"

/* One for each collector thread. */
struct drain_workspace {
	_Alignas(64) char records[LTTCTF_MAX_SUB_BUFFER_SIZE];
	char packet[CTF_PACKET_HEADROOM + LTTCTF_MAX_SUB_BUFFER_SIZE + ENCODE_SLACK];
	struct lttctf_doorbell *doorbell;
};

struct drain {
	struct ring_reader reader;
	struct family *family;
	uint32_t ring;
	struct trace_stream *stream; /* of the ring's latest owner */

	/* The writer's counts, as far as they are accounted for. */
	uint64_t events;
	uint64_t discarded;
	/* Bytes passed over since the last sync record, whose events have yet to be counted. */
	uint64_t overwritten_bytes;
	uint64_t damaged_bytes;
};

void drain_init(struct drain *drain, struct family *family, uint32_t ring);
void drain_run(struct drain *drain, struct drain_workspace *workspace, bool full_sub_buffers_only);

/* After the last run: counts the losses that no later event will bring to light. */
void drain_finish(struct drain *drain);

#endif
