/*
 * A session as one byte stream, for --pipe and for live commands. Each frame can be found and
 * checked alone, so that a receiver goes on after bytes that were lost. Users may store such
 * streams, so later versions go on reading this form.
 */
#ifndef LTTCTF_PROTOCOL_FRAME_H
#define LTTCTF_PROTOCOL_FRAME_H

#include <stdbool.h>
#include <stdint.h>

#include "tools/common/buffer.h"

#define FRAME_MAGIC "\x89LTTCTF"
#define FRAME_VERSION 1
#define MAX_FRAME_SIZE (64 << 20)

/* A live session has a FRAME_PAUSE this often. */
#define FRAME_PAUSE_INTERVAL_NS UINT64_C(20000000)

/* This stands in for a stream's number. */
#define FRAME_STREAM_OF_JOURNAL (UINT32_MAX - 1)

enum frame_kind {
	FRAME_METADATA = 1, /* a folder and a name, each with a terminator, then all of the text */
	FRAME_PACKET = 2, /* `number` is the size of the metadata that it needs */
	FRAME_TRACE_END = 3,
	/*
	 * All events up to the clock value in `trace` have been sent. `number` counts the lost, and
	 * `stream` the changes of a watched session's rules.
	 */
	FRAME_PAUSE = 4,
	FRAME_END = 5,
	FRAME_CLOCK_PAIRS = 6, /* more clock pairs, in their stored form */
	FRAME_FACTS = 7, /* a folder with a terminator, then lines; the folder's if `trace` is 0 */
};

struct frame_head {
	char magic[sizeof(FRAME_MAGIC) - 1];
	uint8_t version;
	uint32_t kind;
	uint32_t size; /* of what follows */
	uint64_t serial; /* counts the sender's frames from 0 */
	uint64_t trace;
	uint64_t number;
	uint32_t stream;
	uint32_t body_crc;
	uint32_t reserved;
	uint32_t head_crc; /* of all before it */
};

/* Call it first. Returns NULL, or a constant text that says why frames cannot be checked. */
const char *frame_prepare(void);

/* Fills in the head's magic, version, size and checksums. The caller sets the rest. */
void frame_seal(struct frame_head *head, const char *body, size_t size);

/* Starts as { 0 }, and its owner frees `input`. */
struct frame_reader {
	struct buffer input;
	size_t used;
	uint64_t damaged_bytes;
	uint8_t unknown_version; /* 0 unless a frame had one */
};

/* Waits for more input. Returns false at its end. */
bool frame_reader_fill(struct frame_reader *reader, int fd);

/* Returns the next valid frame's body, valid until the next call, or NULL if none is whole. */
const char *frame_next(struct frame_reader *reader, struct frame_head *head);

/* Skips one byte as damaged, to get past a cut frame. Returns false if no byte is left. */
bool frame_skip_byte(struct frame_reader *reader);

#endif
