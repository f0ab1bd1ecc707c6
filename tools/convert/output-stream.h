/* One stream that is being written: gathers events into packets, and keeps the count of losses. */
#ifndef LTTCTF_CONVERT_OUTPUT_STREAM_H
#define LTTCTF_CONVERT_OUTPUT_STREAM_H

#include "tools/ctf/read/stream.h"
#include "tools/ctf/write/encode.h"
#include "tools/ctf/write/stream-file.h"

/* The caller sets the first three, and the fixed part of `file.info`. The rest starts as 0. */
struct output_stream {
	struct ctf_stream_file file; /* a number is added to its path if that is in use */
	size_t packet_size; /* after which a packet is closed */
	bool has_type2_headers;
	struct buffer context; /* the packet's custom fields, encoded */

	struct ctf_encoder encoder;
	bool has_events;
	bool has_pending_loss;
	int error; /* the errno value of the first write that failed */
};

/* Closes the packet if the context is a new one. */
void output_set_context(struct output_stream *output, struct ctf_bytes context);

/* Writes a header. The caller encodes the rest of the event. */
struct ctf_encoder *output_start_event(struct output_stream *output, uint32_t id, uint64_t time);

void output_add_loss(struct output_stream *output, const struct ctf_loss *loss, uint64_t time);

/* Writes what is left and frees the stream's parts. Returns its error. */
int output_finish(struct output_stream *output);

#endif
