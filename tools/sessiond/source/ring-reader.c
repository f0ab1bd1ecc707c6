#include "tools/sessiond/source/ring-reader.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>

#include "liblttctf/shared/sys.h"

/* No ring gets this far, and sums of smaller positions do not overflow. */
#define MAX_POSITION (UINT64_C(1) << 62)

void ring_reader_init(struct ring_reader *reader, const struct buffer_file *file,
		      struct lttctf_ring *shared, const struct lttctf_session_settings *settings)
{
	*reader = (struct ring_reader){
		.file = file,
		.shared = shared,
		.data_offset = shared->data_offset,
		.size = (uint64_t)settings->sub_buffer_size * settings->sub_buffer_count,
		.sub_buffer_size = settings->sub_buffer_size,
		.may_be_overwritten = settings->on_full == LTTCTF_ON_FULL_OVERWRITE,
	};
}

static uint64_t sub_buffer_start(const struct ring_reader *reader, uint64_t position)
{
	return position & ~(uint64_t)(reader->sub_buffer_size - 1);
}

/* A writer that respects `consumed` is at most one lap ahead, or two after a WRAP. */
static bool is_plausible(const struct ring_reader *reader, uint64_t committed)
{
	return committed % sizeof(uint64_t) == 0 && committed >= reader->position &&
	       committed < MAX_POSITION &&
	       (reader->may_be_overwritten || committed - reader->position <= 2 * reader->size);
}

bool ring_reader_begin(struct ring_reader *reader, bool full_sub_buffers_only)
{
	/* Pairs with the release in lttctf_ring_advance(). */
	uint64_t committed = atomic_load_explicit(&reader->shared->committed, memory_order_acquire);

	reader->has_invalid_position =
		!is_plausible(reader, committed) || reader->file->checks->is_abandoned;
	if (reader->has_invalid_position)
		reader->end = reader->position;
	else
		reader->end =
			full_sub_buffers_only ? sub_buffer_start(reader, committed) : committed;
	return reader->position < reader->end;
}

/* The writer may be anywhere in its current sub-buffer, so the one a lap before is gone. */
static uint64_t oldest_intact(const struct ring_reader *reader)
{
	uint64_t committed = atomic_load_explicit(&reader->shared->committed, memory_order_relaxed);
	uint64_t writing_until = sub_buffer_start(reader, committed) + reader->sub_buffer_size;

	return reader->may_be_overwritten && writing_until > reader->size ?
		       writing_until - reader->size :
		       0;
}

static bool was_overwritten(const struct ring_reader *reader)
{
	/* Check only after copying. Pairs with the fence in seek() in ring.c. */
	atomic_thread_fence(memory_order_acquire);
	return oldest_intact(reader) > reader->position;
}

static void copy_slice(const struct ring_reader *reader, struct slice *slice)
{
	uint64_t start = sub_buffer_start(reader, reader->position);
	uint64_t end = start + reader->sub_buffer_size;

	slice->position = reader->position;
	slice->starts_sub_buffer = reader->position == start;
	slice->size = (end < reader->end ? end : reader->end) - reader->position;
	if (!buffer_file_read(reader->file, slice->data, slice->size,
			      reader->data_offset + reader->position % reader->size))
		memset(slice->data, 0, slice->size);
}

bool ring_reader_next(struct ring_reader *reader, struct slice *slice)
{
	uint64_t expected = reader->position;

	/* Limit the tries, so that a writer which keeps overtaking us delays no other ring. */
	for (uint64_t tries = reader->size / reader->sub_buffer_size; tries; tries--) {
		uint64_t oldest = oldest_intact(reader);

		if (oldest > reader->position)
			reader->position = oldest;
		if (reader->position >= reader->end)
			break;
		copy_slice(reader, slice);
		if (!was_overwritten(reader)) {
			slice->overwritten_bytes = reader->position - expected;
			reader->position += slice->size;
			return true;
		}
	}
	reader->position = expected;
	return false;
}

void ring_reader_skip_to_next_lap(struct ring_reader *reader)
{
	uint64_t last_read = reader->position - 1;

	reader->position = last_read - last_read % reader->size + reader->size;
}

void ring_reader_release(struct ring_reader *reader)
{
	struct lttctf_ring *shared = reader->shared;

	/* Pairs with consumed_of() and sleep_unless_room() in ring.c. */
	atomic_store(&shared->consumed, reader->position);
	atomic_fetch_add(&shared->releases, 1);
	if (atomic_load(&shared->waiting))
		lttctf_sys(SYS_futex, &shared->releases, FUTEX_WAKE, 1);
}

unsigned int ring_reader_percent_used(const struct ring_reader *reader)
{
	uint64_t committed = reader->shared->committed;
	uint64_t used = committed > reader->position ? committed - reader->position : 0;

	return used < reader->size ? (used * 100 + reader->size - 1) / reader->size : 100;
}

/*
 * One last event may be under way, and on a full tmpfs a store into a hole raises SIGBUS. So we
 * keep the sub-buffers that it can go to: the current one, the next, and the first.
 */
void ring_reader_free_memory(const struct ring_reader *reader)
{
	uint64_t present = sub_buffer_start(reader, reader->shared->committed % reader->size);
	const struct lttctf_extent *data = &reader->file->header.data;
	uint64_t step = reader->sub_buffer_size;
	const uint64_t holes[][2] = { { step, present }, { present + 2 * step, reader->size } };

	if (reader->data_offset < data->offset)
		return;
	for (size_t i = 0; i < 2; i++) {
		if (holes[i][0] < holes[i][1])
			fallocate(reader->file->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
				  (off_t)(reader->data_offset + holes[i][0]),
				  (off_t)(holes[i][1] - holes[i][0]));
	}
}
