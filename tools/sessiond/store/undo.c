#include "tools/sessiond/store/undo.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { UNDO_RING = 1, UNDO_STREAM = 2 };

_Static_assert(sizeof((struct lttctf_buffer_header){ 0 }.lost_without_ring_accounted) <=
		       sizeof((struct undo){ 0 }.checkpoint),
	       "the counts do not fit");

/* Only a kill can interrupt us, so it is enough that the compiler keeps the order. */
static void set_pending(struct undo *undo, uint32_t pending)
{
	atomic_signal_fence(memory_order_seq_cst);
	atomic_store_explicit(&undo->pending, pending, memory_order_relaxed);
	atomic_signal_fence(memory_order_seq_cst);
}

/* Returns the place in the buffer file that records the daemon's progress. */
static struct iovec checkpoint_in(const struct buffer_file *file, const struct undo *undo)
{
	struct lttctf_buffer_header *header = buffer_file_live_header(file);

	if (undo->ring == UNDO_NO_RING)
		return (struct iovec){ header->lost_without_ring_accounted,
				       sizeof(header->lost_without_ring_accounted) };
	return (struct iovec){ buffer_file_ring(file, undo->ring)->checkpoint,
			       sizeof(undo->checkpoint) };
}

void undo_begin(struct undo *undo, const struct buffer_file *file, uint32_t ring,
		unsigned int session_index, const struct totals *totals)
{
	struct iovec checkpoint;

	undo->ring = ring;
	checkpoint = checkpoint_in(file, undo);
	strncpy(undo->buffer_name, file->name, sizeof(undo->buffer_name) - 1);
	memcpy(undo->checkpoint, checkpoint.iov_base, checkpoint.iov_len);
	undo->session_index = session_index;
	undo->totals = *totals;
	set_pending(undo, UNDO_RING);
}

void undo_end(struct undo *undo)
{
	set_pending(undo, 0);
}

void undo_note_append(struct undo *undo, const char *directory, const char *path, uint64_t length)
{
	snprintf(undo->stream_path, sizeof(undo->stream_path), "%s/%s", directory, path);
	undo->stream_length = length;
	set_pending(undo, undo->pending | UNDO_STREAM);
}

void undo_after_append(struct undo *undo)
{
	if (!(undo->pending & UNDO_RING))
		undo_end(undo);
}

static void roll_back_stream(struct undo *undo)
{
	struct stat status;
	const char *path = undo->stream_path;

	undo->stream_path[sizeof(undo->stream_path) - 1] = '\0';
	if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return;
	if (!undo->stream_length)
		unlink(path);
	else if ((uint64_t)status.st_size > undo->stream_length &&
		 truncate(path, (off_t)undo->stream_length) < 0)
		perror(path);
}

static void roll_back_ring(struct undo *undo, int rundir)
{
	struct buffer_file file = { .rundir = rundir, .name = undo->buffer_name, .fd = -1 };

	undo->buffer_name[sizeof(undo->buffer_name) - 1] = '\0';
	file.guest = guest_open_for_file(rundir, file.name);
	if (buffer_file_open(&file) == 0 &&
	    (undo->ring == UNDO_NO_RING || undo->ring < buffer_file_ring_count(&file))) {
		struct iovec checkpoint = checkpoint_in(&file, undo);

		memcpy(checkpoint.iov_base, undo->checkpoint, checkpoint.iov_len);
	}
	buffer_file_release(&file);
	buffer_file_close(&file);
	guest_close(file.guest);
}

bool undo_roll_back(struct undo *undo, int rundir)
{
	if (undo->pending & UNDO_STREAM)
		roll_back_stream(undo);
	if (undo->pending & UNDO_RING)
		roll_back_ring(undo, rundir);
	return (undo->pending & UNDO_RING) && undo->session_index < LTTCTF_MAX_SESSIONS;
}
