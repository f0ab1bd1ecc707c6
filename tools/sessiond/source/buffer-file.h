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
#include "tools/sessiond/source/guest.h"

/* What we have found out about a file that may be another user's. Any reader adds to it. */
struct file_checks {
	uid_t uid;
	uint64_t spent; /* since the file was opened */
	uint64_t allowance;
	bool is_abandoned; /* it has asked for more work than its size explains */
	bool has_correct_header;
	struct map pids; /* see ids.h */
	struct map tids;
};

struct buffer_file {
	int rundir; /* our own */
	const char *name; /* see guest_file_name() */
	struct guest *guest; /* in whose directory it lies, or NULL */
	int32_t maker; /* the pid of the process that made it, or 0 if unknown */
	int32_t own_pid; /* that process's pid, as the file gives it */
	struct file_checks *checks;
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
void buffer_file_remove(const struct buffer_file *file);

/* Whether it is a guest's, or its process has left root. */
bool buffer_file_is_foreign(const struct buffer_file *file);

/*
 * Counts work that is worth reading so many bytes. Holes and overlaps let a small file ask for
 * endless work, so a foreign one that asks for too much is abandoned, and this returns false.
 */
bool buffer_file_charge(const struct buffer_file *file, uint64_t bytes);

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
