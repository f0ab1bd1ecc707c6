/*
 * Moves one ring's events into its traces, and accounts for every event that is not there: each is
 * stored, or counted as lost or as overwritten.
 */
#ifndef LTTCTF_SESSIOND_DRAIN_DRAIN_H
#define LTTCTF_SESSIOND_DRAIN_DRAIN_H

#include "tools/sessiond/drain/trace-map.h"
#include "tools/sessiond/source/ring-reader.h"

/* The collector's scratch space, which all drains share. */
struct drain_scratch {
	_Alignas(64) char records[LTTCTF_MAX_SUB_BUFFER_SIZE];
	char packet[CTF_PACKET_HEADROOM + LTTCTF_MAX_SUB_BUFFER_SIZE + ENCODE_SLACK];
	struct lttctf_doorbell *doorbell;
};

/* How far a ring is accounted for. */
struct drain_progress {
	/* The writer's counts. */
	uint64_t events;
	uint64_t discarded;
	/* Bytes passed over since the last sync record, whose events have yet to be counted. */
	uint64_t overwritten_bytes;
	uint64_t damaged_bytes;
	/* What that record said. */
	struct lttctf_owner owner;
	int32_t cpu;
};

struct drain {
	struct drain *next;
	struct drain *next_of_producer;
	struct ring_reader reader;
	struct trace_map *traces;
	uint32_t ring;
	struct trace_stream *stream; /* of the ring's latest owner; NULL until it is needed */
	struct drain_progress progress;
	bool has_shrunk; /* since the last settling, the ring wrapped early for want of memory */
};

enum drain_mode {
	DRAIN_FULL_SUB_BUFFERS,
	DRAIN_ALL,
	DRAIN_ALL_FORCED, /* of a chunk that is full or a link that is congested */
};

/* `traces` and `ring` must be set. It goes on from where an earlier daemon left the ring. */
void drain_start(struct drain *drain);

/* Returns false if the store held it up. */
bool drain_run(struct drain *drain, struct drain_scratch *scratch, enum drain_mode mode);

/* Stores a slice that the caller got from the drain's reader, and gives the ring its room back. */
void drain_store_slice(struct drain *drain, struct drain_scratch *scratch,
		       const struct slice *slice);

/*
 * After a run that took everything: counts the losses that only a later event would bring to light.
 * With `is_last`, no more is written or read.
 */
void drain_count_losses(struct drain *drain, bool is_last);

/* Has its stream show all losses so far, and lets go of it. */
void drain_release_stream(struct drain *drain);

#endif
