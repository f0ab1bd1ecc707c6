/*
 * The daemon's side of a buffer file. Nothing in one is trusted: the header is checked and copied
 * once, counters are read through a guarded mapping, and the rest with pread().
 */
#ifndef LTTCTF_SESSIOND_SOURCE_BUFFER_FILE_H
#define LTTCTF_SESSIOND_SOURCE_BUFFER_FILE_H

#include <stdbool.h>

#include <lttctf/abi.h>

#include "liblttctf/shared/layout.h"
#include "tools/sessiond/source/fault-guard.h"
#include "tools/sessiond/source/fd.h"

struct buffer_file {
	int rundir;
	const char *name;
	int fd; /* -1 between uses if file descriptors are scarce */
	struct lttctf_buffer_header header; /* as first read */
	struct guarded_mapping mapping; /* of the header and the ring table */
};

/*
 * Makes the file usable on this thread until buffer_file_release(). Returns 0 or a negative errno
 * value: -EPROTO for a version that we cannot read, -EBADMSG for a damaged header.
 */
int buffer_file_open(struct buffer_file *file);
void buffer_file_release(struct buffer_file *file);

void buffer_file_close(struct buffer_file *file);

/* Whether `fd` is so near the limit that it should be closed soon. */
bool fds_are_scarce(int fd);

/* Whether every process that could write to it is gone. */
bool buffer_file_has_no_writer(const struct buffer_file *file);

uint32_t buffer_file_ring_count(const struct buffer_file *file);
struct lttctf_ring *buffer_file_ring(const struct buffer_file *file, uint32_t index);

static inline struct lttctf_buffer_header *buffer_file_live_header(const struct buffer_file *file)
{
	return (struct lttctf_buffer_header *)file->mapping.start;
}

bool buffer_file_read(const struct buffer_file *file, void *data, size_t size, uint64_t offset);

/* Returns a copy for the caller to free, or NULL. Only its size has been checked. */
struct lttctf_descriptor *buffer_file_read_descriptor(const struct buffer_file *file, uint32_t id);

#endif
