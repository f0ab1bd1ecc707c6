#include "tests/unit/ring-rig.h"

#include <sys/mman.h>
#include <unistd.h>

#include "tests/unit/unit.h"

/* Pages beyond the end of a file cannot be backed. */
static void deny_memory(char *start, size_t size)
{
	int empty = memfd_create("empty", 0);

	assert_ptr_equal(
		mmap(start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, empty, 0), start);
	close(empty);
}

void rig_open(struct rig *rig, const struct lttctf_session_settings *settings, size_t memory)
{
	size_t size = (size_t)settings->sub_buffer_size * settings->sub_buffer_count;
	char *data;

	*rig = (struct rig){ .file.fd = memfd_create("ring", 0), .owner.tid = 1 };
	rig->file.checks = &rig->checks;
	assert_int_equal(ftruncate(rig->file.fd, size), 0);
	data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, rig->file.fd, 0);
	assert_ptr_not_equal(data, MAP_FAILED);
	if (memory < size)
		deny_memory(data + memory, size - memory);
	lttctf_ring_init(&rig->writer, &rig->shared, data, settings, &rig->owner, &rig->doorbell);
	ring_reader_init(&rig->reader, &rig->file, &rig->shared, settings);
}

void rig_close(struct rig *rig)
{
	munmap(rig->writer.data, rig->writer.size);
	close(rig->file.fd);
}

static size_t slot_count(const struct lttctf_event_record *record)
{
	return (record->head.size - sizeof(*record)) / sizeof(*record->slots);
}

bool rig_write(struct rig *rig, size_t size)
{
	struct lttctf_event_record *record = lttctf_ring_reserve(&rig->writer, size);
	uint64_t number = rig->attempts++;

	if (!record) {
		rig->refused++;
		return false;
	}
	record->head = (struct lttctf_record_head){ size, LTTCTF_FIRST_EVENT_ID };
	record->time = number;
	for (size_t i = 0; i < slot_count(record); i++)
		record->slots[i] = random_bits(&number);
	lttctf_ring_commit(&rig->writer, record, size);
	return true;
}

static void check_sync(struct rig *rig, const struct lttctf_sync_record *sync, uint64_t position)
{
	assert_int_equal(sync->position, position);
	assert_int_equal(sync->owner.tid, rig->owner.tid);
	assert_true(sync->events >= rig->events_passed);
	assert_true(sync->events + sync->discarded >= rig->next_number);
	rig->overwritten += sync->events - rig->events_passed;
	rig->events_passed = sync->events;
	rig->next_number = sync->events + sync->discarded;
}

static void check_event(struct rig *rig, const struct lttctf_event_record *record)
{
	uint64_t number = rig->next_number++;

	assert_int_equal(record->head.id, LTTCTF_FIRST_EVENT_ID);
	assert_int_equal(record->time, number);
	for (size_t i = 0; i < slot_count(record); i++)
		assert_int_equal(record->slots[i], random_bits(&number));
	rig->events_passed++;
	rig->read++;
}

static void check_slice(struct rig *rig, const struct slice *slice)
{
	const struct lttctf_record_head *head = (const void *)slice->data;

	/* Skipping what was overwritten can lead into the part that has no memory. */
	if (rig->reader.may_be_overwritten && slice->starts_sub_buffer && head->size == 0 &&
	    rig->writer.populated < rig->writer.size)
		return;
	if (slice->starts_sub_buffer)
		assert_int_equal(head->id, LTTCTF_RECORD_SYNC);
	for (size_t offset = 0; offset < slice->size; offset += head->size) {
		head = (const void *)(slice->data + offset);
		assert_in_range(head->size, sizeof(*head), slice->size - offset);
		if (head->id == LTTCTF_RECORD_WRAP) {
			ring_reader_skip_to_next_lap(&rig->reader);
			rig->wraps++;
		}
		if (head->id == LTTCTF_RECORD_WRAP || head->id == LTTCTF_RECORD_PAD)
			return;
		if (head->id == LTTCTF_RECORD_SYNC)
			check_sync(rig, (const void *)head, slice->position + offset);
		else
			check_event(rig, (const void *)head);
	}
}

void rig_read(struct rig *rig, bool full_sub_buffers_only, uint64_t max_slices)
{
	static uint64_t copy[LTTCTF_MAX_SUB_BUFFER_SIZE / sizeof(uint64_t)];
	struct slice slice = { .data = (char *)copy };
	bool has_any = ring_reader_begin(&rig->reader, full_sub_buffers_only);

	assert_false(rig->reader.has_invalid_position);
	while (has_any && max_slices-- && ring_reader_next(&rig->reader, &slice)) {
		check_slice(rig, &slice);
		ring_reader_release(&rig->reader);
		rig->doorbell.progress++;
	}
}

void rig_finish(struct rig *rig)
{
	rig_read(rig, false, UINT64_MAX);
	assert_int_equal(rig->shared.discarded, rig->refused);
	assert_int_equal(rig->shared.events, rig->attempts - rig->refused);
	assert_int_equal(rig->read + rig->refused + rig->overwritten, rig->attempts);
	if (!rig->reader.may_be_overwritten)
		assert_int_equal(rig->overwritten, 0);
}
