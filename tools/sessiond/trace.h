/* One process image's trace in one session: its directory, its metadata and its streams. */
#ifndef LTTCTF_SESSIOND_TRACE_H
#define LTTCTF_SESSIOND_TRACE_H

#include "tools/ctf/stream-file.h"
#include "tools/sessiond/event-kinds.h"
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
	size_t stream_count;
	struct counts counts;
};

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

/* Stores a packet, after any metadata that it needs. If that fails its events count as lost. */
void trace_stream_store(struct trace_stream *stream, char *events, size_t size, uint64_t count);

#endif
