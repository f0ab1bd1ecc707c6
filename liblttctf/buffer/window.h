/*
 * Reaches a large append-only part of the buffer file through a small mapping that moves as needed.
 * Callers hold the process lock, and keep no pointer beyond the next call.
 */
#ifndef LTTCTF_BUFFER_WINDOW_H
#define LTTCTF_BUFFER_WINDOW_H

#include "liblttctf/buffer/buffer-file.h"

struct lttctf_window {
	char *start;
	uint64_t offset; /* in the file */
	uint64_t size;
	uint64_t populated_from; /* this range of the file is known to be populated */
	uint64_t populated_until;
	uint64_t epoch; /* a forked child does not inherit the mapping */
};

/* `offset` is from the start of the extent. May return NULL. */
void *lttctf_window_at(struct lttctf_window *window, const struct lttctf_file *file,
		       struct lttctf_extent extent, uint64_t offset, uint64_t size);

void lttctf_window_close(struct lttctf_window *window);

/* Reserves and populates the next `size` bytes, or returns NULL. Other processes share `used`. */
void *lttctf_window_append(struct lttctf_window *window, const struct lttctf_file *file,
			   struct lttctf_extent extent, _Atomic uint64_t *used, uint64_t size,
			   uint64_t *offset);

#endif
