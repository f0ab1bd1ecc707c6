/* One process image's trace in one session: its directory, its metadata and its streams. */
#ifndef LTTCTF_SESSIOND_TRACE_H
#define LTTCTF_SESSIOND_TRACE_H

#include "tools/ctf/stream-file.h"
#include "tools/sessiond/encode.h"
#include "tools/sessiond/session.h"

struct trace {
	struct session *session;
	const char *program;
	struct lttctf_owner process;
	char *directory; /* NULL until it is made */
	uint8_t uuid[CTF_UUID_SIZE];

	struct event_kinds kinds;
	char *metadata;
	size_t metadata_size;
	size_t metadata_stored;

	struct trace_stream *streams;
	size_t stream_count; /* without the journal's */
	struct counts counts;
};

/* In place of a ring's index. The first shows the losses of threads that had no ring. */
#define STREAM_OF_NO_RING UINT32_MAX
#define STREAM_OF_JOURNAL (UINT32_MAX - 1)

/* The events of one ring, whichever threads have owned it. */
struct trace_stream {
	struct trace *trace;
	struct trace_stream *next;
	uint32_t ring;
	struct ctf_stream_file file;
	uint64_t discarded_stored; /* what the last packet says */
	uint64_t overwritten_stored;
};

/* `program` must outlive the trace. */
struct trace *trace_create(struct session *session, const char *program,
			   const struct lttctf_owner *process);

/* Stores the losses that no packet shows yet, adds the trace to the session's tally, and frees it.
 */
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
