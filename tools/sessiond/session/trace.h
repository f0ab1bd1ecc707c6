/* One process image's trace in one store: its metadata and its streams. */
#ifndef LTTCTF_SESSIOND_SESSION_TRACE_H
#define LTTCTF_SESSIOND_SESSION_TRACE_H

#include "tools/sessiond/encode/encode.h"
#include "tools/sessiond/session/session.h"
#include "tools/sessiond/session/used-stacks.h"

struct tick_range {
	uint64_t first;
	uint64_t last;
};

struct trace {
	struct session *session;
	struct store *store;
	struct stored_trace stored;
	const char *program;
	struct lttctf_owner process;
	uint8_t uuid[CTF_UUID_SIZE];

	struct event_kinds kinds;
	char *metadata;
	size_t metadata_size;

	struct trace_stream *streams;
	size_t stream_count; /* without the journal's */
	uint64_t earliest_time; /* before all its events, and no later than the store's beginning */
	uint64_t journal_position; /* the entries before it are stored */
	struct used_stacks stacks;
	struct tick_range pairs_stored; /* all clock pairs in this range are stored */
	struct loss_counts *counts;

	struct buffer facts; /* those that are not stored yet */
	bool has_facts; /* the first are stored */
	uint64_t periods_stored;
};

/* These stand in for a ring's index. The first holds the losses of threads with no ring. */
#define STREAM_OF_NO_RING UINT32_MAX
#define STREAM_OF_JOURNAL FRAME_STREAM_OF_JOURNAL

/* The events of one ring, whichever threads have owned it. */
struct trace_stream {
	struct trace *trace;
	struct trace_stream *next;
	uint32_t ring;
	struct ctf_stream_file file;
	uint64_t discarded_stored; /* the count in the last stored packet */
	uint64_t overwritten_stored;
};

/* `file` and `counts` must outlive the trace, which adds its losses to `counts`. */
struct trace *trace_create(struct session *session, struct store *store,
			   const struct buffer_file *file, const struct lttctf_owner *process,
			   struct loss_counts *counts);

/* The caller frees it. */
char *trace_image_id(const struct buffer_file *file, uint32_t process_key);

/* These store the losses that are in no packet yet. */
void trace_store_losses(struct trace *trace);
void trace_stream_store_losses(struct trace_stream *stream);

/* Does so for the last time. What cannot be stored is left to orphan_losses_store(). */
void trace_stream_end_losses(struct trace_stream *stream);

/* Brings its facts up to date, so that a reader knows what the trace should hold. */
void trace_store_facts(struct trace *trace);

/* Ends the losses of every stream, and frees the trace. */
void trace_finish(struct trace *trace);

struct trace_stream *trace_stream_of_ring(struct trace *trace, uint32_t ring);

void trace_stream_count_lost(struct trace_stream *stream, uint64_t count, uint32_t causes);
void trace_stream_count_overwritten(struct trace_stream *stream, uint64_t count);

/* Starts the stream's next packet in `buffer`. */
struct encoder trace_stream_encoder(struct trace_stream *stream, const struct buffer_file *file,
				    char *buffer);

/* Stores that packet, after any metadata that it needs. If that fails its events count as lost. */
void trace_stream_store(struct trace_stream *stream, const struct encoder *encoder);

#endif
