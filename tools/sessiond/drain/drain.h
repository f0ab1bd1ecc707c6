/* Moves one ring's events into its traces. Each is stored, or counted as lost or overwritten. */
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

/* How much of a ring has been stored or counted. */
struct drain_progress {
	/* These are the writer's counts, as far as we have accounted for them. */
	uint64_t events;
	uint64_t discarded;
	/* These bytes were skipped since the last sync record. Their events are not counted yet. */
	uint64_t overwritten_bytes;
	uint64_t damaged_bytes;
	/* These come from the last sync record. */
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
	bool has_shrunk; /* the ring wrapped early for lack of memory; not yet reported */
};

enum drain_mode {
	DRAIN_FULL_SUB_BUFFERS,
	DRAIN_ALL,
	DRAIN_ALL_FORCED, /* even if the chunk is full or the pipe is congested */
};

/* `traces` and `ring` must be set. It goes on from where an earlier daemon left the ring. */
void drain_start(struct drain *drain);

/* Returns false if a full chunk or a congested pipe made it stop. */
bool drain_run(struct drain *drain, struct drain_scratch *scratch, enum drain_mode mode);

/* Stores a slice that the caller got from the drain's reader, and frees its space in the ring. */
void drain_store_slice(struct drain *drain, struct drain_scratch *scratch,
		       const struct slice *slice);

/*
 * Counts the losses that no sync record has reported yet. The ring must have been drained.
 * `is_last` means that it will not be written or read again.
 */
void drain_count_losses(struct drain *drain, bool is_last);

/* Stores the stream's losses so far, and stops using the stream. */
void drain_release_stream(struct drain *drain);

#endif
