/*
 * Reads one stream file as a series of items: events, losses and faults. After a fault it goes on
 * with the next intact packet. Only a window of the file is ever in memory.
 */
#ifndef LTTCTF_CTF_READ_STREAM_H
#define LTTCTF_CTF_READ_STREAM_H

#include "tools/ctf/read/stream-state.h"

#define CTF_DEFAULT_WINDOW (128 << 10)

/* Streams may share a pool, since only one event's values are in use at a time. */
void ctf_stream_open_file(struct ctf_stream *stream, const struct ctf_trace *trace,
			  const struct ctf_file *file, struct ctf_pool *pool);
void ctf_stream_close(struct ctf_stream *stream);

static inline void ctf_stream_open(struct ctf_stream *stream, const struct ctf_trace *trace,
				   size_t file, struct ctf_pool *pool)
{
	ctf_stream_open_file(stream, trace, &trace->files[file], pool);
}

/* Call it when the trace has been given longer metadata. The `earlier` must stay valid. */
void ctf_stream_follow_metadata(struct ctf_stream *stream, const struct ctf_metadata *earlier);

/* Call it before reading. It skips whole packets, so some earlier events may still come. */
void ctf_stream_seek(struct ctf_stream *stream, int64_t time);

/* Finds the next item and its time. Of an event it reads only the header. */
const struct ctf_item *ctf_stream_peek(struct ctf_stream *stream);

/* Decodes the rest of that item. An event may turn out to be a fault. */
const struct ctf_item *ctf_stream_consume(struct ctf_stream *stream);

static inline const struct ctf_item *ctf_stream_next(struct ctf_stream *stream)
{
	ctf_stream_peek(stream);
	return ctf_stream_consume(stream);
}

/* An event's field of this name, or else one of its contexts'; NULL if there is none. */
const struct ctf_value *ctf_item_field(const struct ctf_item *event, const char *name);

/* How many bytes of the file have been read. */
uint64_t ctf_stream_progress(const struct ctf_stream *stream);

#endif
