#include "tools/sessiond/drain.h"

void drain_init(struct drain *drain, struct family *family, uint32_t ring)
{
	*drain = (struct drain){ .family = family, .ring = ring };
	ring_reader_init(&drain->reader, family->file, buffer_file_ring(family->file, ring),
			 &family->session->settings);
}

static struct trace_stream *stream_of(struct drain *drain)
{
	if (!drain->stream)
		drain->stream = trace_stream_of_ring(family_own_trace(drain->family), drain->ring);
	return drain->stream;
}

static uint64_t at_most(uint64_t value, uint64_t limit)
{
	return value < limit ? value : limit;
}

static void account_for_discarded(struct drain *drain, uint64_t discarded)
{
	uint64_t count = discarded - drain->discarded;
	uint32_t causes = drain->reader.shared->loss_causes & LOSS_WRITER_CAUSES;

	if (discarded < drain->discarded || discarded > MOST_PLAUSIBLE_LOSSES) {
		trace_stream_count_lost(stream_of(drain), 0, LOSS_DAMAGE);
	} else if (count) {
		trace_stream_count_lost(stream_of(drain), count, causes);
		drain->discarded = discarded;
	}
}

/* With nothing passed over, a surplus is a write that was abandoned, and so never completed. */
static void account_for_passed_over(struct drain *drain, uint64_t events)
{
	uint64_t missing = events > drain->events ? events - drain->events : 0;
	uint64_t bytes = drain->overwritten_bytes + drain->damaged_bytes;

	missing = at_most(missing, bytes / sizeof(struct lttctf_event_record));
	if (drain->damaged_bytes)
		trace_stream_count_lost(stream_of(drain), missing, LOSS_DAMAGE);
	else if (missing)
		trace_stream_count_overwritten(stream_of(drain), missing);
	drain->events = events;
	drain->overwritten_bytes = 0;
	drain->damaged_bytes = 0;
}

static bool apply_sync(struct drain *drain, const struct chunk *chunk, const char *at)
{
	const struct lttctf_sync_record *sync = (const void *)at;
	size_t offset = (size_t)(at - chunk->data);
	struct ctf_packet_info *info;
	struct trace *trace;

	if (chunk->size - offset < sizeof(*sync) || sync->head.id != LTTCTF_RECORD_SYNC ||
	    sync->head.size != sizeof(*sync) || sync->position != chunk->position + offset)
		return false;
	trace = family_trace_of(drain->family, &sync->owner);
	if (!trace)
		return false;
	if (!drain->stream || drain->stream->trace != trace)
		drain->stream = trace_stream_of_ring(trace, drain->ring);
	info = &drain->stream->file.info;
	info->tid = sync->owner.tid;
	memcpy(info->thread_name, sync->owner.thread_name, sizeof(info->thread_name) - 1);
	account_for_passed_over(drain, sync->events);
	account_for_discarded(drain, sync->discarded);
	return true;
}

/* Makes one packet of the events up to the next record that is none. */
static const char *store_events(struct drain *drain, struct drain_workspace *workspace,
				const char *at, const char *end)
{
	struct trace_stream *stream = stream_of(drain);
	struct encoder encoder =
		trace_stream_encoder(stream, drain->family->file, workspace->packet);

	at = encode_events(&encoder, at, end);
	trace_stream_store(stream, &encoder);
	drain->events += encoder.count;
	return at;
}

static bool is_mark(const char *at, enum lttctf_record_id id)
{
	const struct lttctf_record_head *head = (const void *)at;

	return head->id == id && head->size == sizeof(*head);
}

static void store_chunk(struct drain *drain, struct drain_workspace *workspace,
			const struct chunk *chunk)
{
	const char *end = chunk->data + chunk->size;
	const char *at = chunk->data;

	drain->overwritten_bytes += chunk->overwritten_bytes;
	if (chunk->starts_sub_buffer) {
		/* After a gap we may land in a part of the ring that the writer left out. */
		if (!apply_sync(drain, chunk, at)) {
			drain->damaged_bytes += drain->overwritten_bytes ? 0 : chunk->size;
			return;
		}
		at += sizeof(struct lttctf_sync_record);
	}
	while ((at = store_events(drain, workspace, at, end)) < end && apply_sync(drain, chunk, at))
		at += sizeof(struct lttctf_sync_record);
	if (at == end || is_mark(at, LTTCTF_RECORD_PAD))
		return;
	if (is_mark(at, LTTCTF_RECORD_WRAP))
		ring_reader_skip_to_next_lap(&drain->reader);
	else
		drain->damaged_bytes += (size_t)(end - at);
}

void drain_run(struct drain *drain, struct drain_workspace *workspace, bool full_sub_buffers_only)
{
	struct chunk chunk = { .data = workspace->records };

	if (!ring_reader_begin(&drain->reader, full_sub_buffers_only))
		return;
	while (ring_reader_next(&drain->reader, &chunk)) {
		store_chunk(drain, workspace, &chunk);
		/* Only now: until its packet is stored, the ring holds an event's one copy. */
		ring_reader_release(&drain->reader);
		atomic_fetch_add_explicit(&workspace->doorbell->progress, 1, memory_order_relaxed);
	}
}

void drain_finish(struct drain *drain)
{
	struct ring_reader *reader = &drain->reader;

	if (reader->is_confused)
		drain->damaged_bytes += reader->size;
	else if (reader->position < reader->end)
		drain->overwritten_bytes += reader->end - reader->position;
	account_for_passed_over(drain, reader->shared->events);
	account_for_discarded(drain, reader->shared->discarded);
}
