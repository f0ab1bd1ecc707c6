/*
 * The reading side of a ring. It hands out copies of the committed bytes, in order and at most one
 * sub-buffer at a time, and knows nothing of what they hold.
 *
 *	if (ring_reader_begin(reader, ...))
 *		while (ring_reader_next(reader, &slice)) { store it; ring_reader_release(reader); }
 */
#ifndef LTTCTF_SESSIOND_SOURCE_RING_READER_H
#define LTTCTF_SESSIOND_SOURCE_RING_READER_H

#include "tools/sessiond/source/buffer-file.h"

struct ring_reader {
	const struct buffer_file *file;
	struct lttctf_ring *shared;
	uint64_t data_offset;
	uint64_t size;
	uint32_t sub_buffer_size;
	bool may_be_overwritten;

	uint64_t position;
	uint64_t end; /* where this pass stops */
	bool has_invalid_position; /* the writer's position was impossible when last read */
};

/* Committed bytes that lie within one sub-buffer. */
struct slice {
	char *data; /* the caller's, with room for a sub-buffer */
	size_t size;
	uint64_t position;
	bool starts_sub_buffer;
	uint64_t overwritten_bytes; /* skipped since the slice before */
};

void ring_reader_init(struct ring_reader *reader, const struct buffer_file *file,
		      struct lttctf_ring *shared, const struct lttctf_session_settings *settings);

/* Starts a pass over what is committed now, or over its full sub-buffers only. */
bool ring_reader_begin(struct ring_reader *reader, bool full_sub_buffers_only);

/* A slice that could not be read holds zeros. */
bool ring_reader_next(struct ring_reader *reader, struct slice *slice);

/* Call it after a slice that ended in a WRAP record. */
void ring_reader_skip_to_next_lap(struct ring_reader *reader);

/* Gives the writer the space of all slices handed out. */
void ring_reader_release(struct ring_reader *reader);

unsigned int ring_reader_percent_used(const struct ring_reader *reader);

/* Call it only when the ring's session is over. */
void ring_reader_free_memory(const struct ring_reader *reader);

#endif
