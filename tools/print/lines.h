/*
 * Standard output, in large writes. A line may be left open, to be completed in its place when the
 * end of its span is read. What follows is held back meanwhile, up to a few megabytes.
 */
#ifndef LTTCTF_PRINT_LINES_H
#define LTTCTF_PRINT_LINES_H

#include "tools/common/buffer.h"

#define LINES_FLUSH_SIZE (64 << 10)

/* Starts as { 0 }. */
struct lines {
	struct buffer text; /* append whole lines to this */
	struct line_gap *gaps;
	size_t gap_count;
	size_t gap_capacity;
	uint64_t first_id; /* of gaps[0] */
	size_t open_count;
	size_t ending_bytes;
	int error; /* the errno value of a write that failed */
};

/* Ends the line that is being written, and returns a mark for completing it. */
uint64_t lines_leave_open(struct lines *lines);

/* Returns false if the line could not be held back that long. */
bool lines_complete(struct lines *lines, uint64_t line_id, const char *ending, size_t length);

void lines_write_ready(struct lines *lines);

/* Call it between lines. */
static inline void lines_tend(struct lines *lines)
{
	if (lines->text.size >= LINES_FLUSH_SIZE)
		lines_write_ready(lines);
}

/* Writes all of it, and gives up the lines that are open. */
void lines_flush(struct lines *lines);

/* Writes the rest, and frees it all. */
void lines_finish(struct lines *lines);

#endif
