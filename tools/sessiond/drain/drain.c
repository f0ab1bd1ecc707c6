#include "tools/sessiond/drain/drain.h"

#include "tools/sessiond/source/ids.h"

/* A write is abandoned when a signal handler jumps out between two adjacent stores. */
#define MAX_ABANDONED_WRITES 64

/* A drain's progress, which it keeps in the ring's table entry for the next daemon. */
struct checkpoint {
	uint64_t position;
	uint64_t lost_not_in_trace;
	uint64_t overwritten_not_in_trace;
	struct drain_progress progress;
};

_Static_assert(sizeof(struct checkpoint) <= sizeof((struct lttctf_ring){ 0 }.checkpoint),
	       "the checkpoint does not fit");

/* The next daemon undoes what was stored or counted since this call, unless it was committed. */
static void checkpoint_begin(struct drain *drain)
{
	const struct trace_map *traces = drain->traces;

	if (traces->store->undo)
		undo_begin(traces->store->undo, traces->file, drain->ring, traces->session->index,
			   &traces->session->state->totals);
}

static void checkpoint_commit(struct drain *drain, uint64_t position)
{
	struct checkpoint checkpoint = { .position = position, .progress = drain->progress };
	const struct trace_stream *stream = drain->stream;
	struct undo *undo = drain->traces->store->undo;

	if (!undo)
		return;
	if (stream) {
		checkpoint.lost_not_in_trace =
			stream->file.info.discarded - stream->discarded_stored;
		checkpoint.overwritten_not_in_trace =
			stream->file.info.overwritten - stream->overwritten_stored;
	}
	memcpy(drain->reader.shared->checkpoint, &checkpoint, sizeof(checkpoint));
	undo_end(undo);
}

/* Returns the losses that were counted but are in no packet. */
static struct loss_counts checkpoint_restore(struct drain *drain)
{
	const struct lttctf_ring *shared = drain->reader.shared;
	struct checkpoint checkpoint;

	memcpy(&checkpoint, shared->checkpoint, sizeof(checkpoint));
	if (checkpoint.position % sizeof(uint64_t) || checkpoint.position > shared->committed ||
	    checkpoint.lost_not_in_trace > MAX_PLAUSIBLE_LOSSES ||
	    checkpoint.overwritten_not_in_trace > MAX_PLAUSIBLE_LOSSES)
		return (struct loss_counts){ .causes = LOSS_DAMAGE };
	drain->reader.position = checkpoint.position;
	drain->progress = checkpoint.progress;
	/* The last daemon may have died before this, and a full ring would then stay full. */
	ring_reader_release(&drain->reader);
	return (struct loss_counts){ .lost = checkpoint.lost_not_in_trace,
				     .overwritten = checkpoint.overwritten_not_in_trace };
}

static void switch_to_trace(struct drain *drain, struct trace *trace)
{
	const struct lttctf_owner *owner = &drain->progress.owner;
	struct ctf_packet_info *info;

	if (!drain->stream || drain->stream->trace != trace)
		drain->stream = trace_stream_of_ring(trace, drain->ring);
	info = &drain->stream->file.info;
	info->tid = ids_tid(drain->traces->file, owner);
	info->cpu = drain->progress.cpu;
	memcpy(info->thread_name, owner->thread_name, sizeof(info->thread_name) - 1);
}

static struct trace_stream *stream_of(struct drain *drain)
{
	struct trace_map *traces = drain->traces;

	if (!drain->stream) {
		struct trace *trace = drain->progress.owner.pid ?
					      trace_map_get(traces, &drain->progress.owner) :
					      NULL;

		switch_to_trace(drain, trace ?: trace_map_get_own(traces));
	}
	return drain->stream;
}

/* Counts the losses in the new trace. The session's totals include them already. */
static void restore_losses(struct drain *drain, struct loss_counts restored)
{
	struct totals *totals = drain->traces->store->summary->totals;

	if (!restored.lost && !restored.overwritten && !restored.causes)
		return;
	trace_stream_count_lost(stream_of(drain), restored.lost, restored.causes);
	trace_stream_count_overwritten(stream_of(drain), restored.overwritten);
	if (!drain->traces->session->totals_were_reset) {
		totals->lost -= restored.lost;
		totals->overwritten -= restored.overwritten;
	}
}

void drain_start(struct drain *drain)
{
	const struct trace_map *traces = drain->traces;

	ring_reader_init(&drain->reader, traces->file, buffer_file_ring(traces->file, drain->ring),
			 &traces->session->settings);
	if (traces->session->was_resumed)
		restore_losses(drain, checkpoint_restore(drain));
	if (traces->session->totals_were_reset && drain->reader.position)
		traces->session->has_earlier_trace = true;
}

/* A sync record's count may be lower than the one that drain_count_losses() last read. */
static void account_for_discarded(struct drain *drain, uint64_t discarded)
{
	const struct lttctf_ring *shared = drain->reader.shared;
	uint64_t latest = shared->discarded;

	if (latest < drain->progress.discarded || discarded > MAX_PLAUSIBLE_LOSSES) {
		trace_stream_count_lost(stream_of(drain), 0, LOSS_DAMAGE);
	} else if (discarded > drain->progress.discarded) {
		trace_stream_count_lost(stream_of(drain), discarded - drain->progress.discarded,
					shared->loss_causes & LOSS_WRITER_CAUSES);
		drain->progress.discarded = discarded;
	}
}

/*
 * Counts the events that were written but not read. A few more than the skipped bytes can hold are
 * abandoned writes. Any number is possible with `count_is_later`, since the writer has gone on.
 */
static void account_for_skipped(struct drain *drain, uint64_t events, bool count_is_later)
{
	uint64_t missing = events > drain->progress.events ? events - drain->progress.events : 0;
	uint64_t bytes = drain->progress.overwritten_bytes + drain->progress.damaged_bytes;
	uint64_t most = bytes / sizeof(struct lttctf_event_record);
	bool is_damaged = drain->progress.damaged_bytes || events < drain->progress.events ||
			  (!count_is_later && missing > most + MAX_ABANDONED_WRITES);

	missing = missing < most ? missing : most;
	if (is_damaged)
		trace_stream_count_lost(stream_of(drain), missing, LOSS_DAMAGE);
	else if (missing)
		trace_stream_count_overwritten(stream_of(drain), missing);
	drain->progress.events = events;
	drain->progress.overwritten_bytes = 0;
	drain->progress.damaged_bytes = 0;
}

static bool apply_sync(struct drain *drain, const struct slice *slice, const char *at)
{
	const struct lttctf_sync_record *sync = (const void *)at;
	size_t offset = (size_t)(at - slice->data);
	struct trace *trace;

	if (slice->size - offset < sizeof(*sync) || sync->head.id != LTTCTF_RECORD_SYNC ||
	    sync->head.size != sizeof(*sync) || sync->position != slice->position + offset)
		return false;
	trace = trace_map_get(drain->traces, &sync->owner);
	if (!trace)
		return false;
	drain->progress.owner = sync->owner;
	drain->progress.cpu = sync->cpu;
	switch_to_trace(drain, trace);
	account_for_skipped(drain, sync->events, false);
	account_for_discarded(drain, sync->discarded);
	return true;
}

static void bias_times(const struct calibration *calibration, char *at, const char *end)
{
	while ((size_t)(end - at) >= sizeof(struct lttctf_event_record)) {
		struct lttctf_event_record *record = (void *)at;

		if (record->head.id < LTTCTF_FIRST_EVENT_ID ||
		    record->head.size < sizeof(*record) || record->head.size % sizeof(uint64_t) ||
		    record->head.size > (size_t)(end - at))
			return;
		record->time = calibration_ticks_of(calibration, record->time);
		at += record->head.size;
	}
}

/* Stores the events up to the next record of another kind as one packet. */
static const char *store_events(struct drain *drain, struct drain_scratch *scratch,
				const struct slice *slice, const char *at)
{
	const struct calibration *calibration = &drain->traces->session->state->calibration;
	const char *end = slice->data + slice->size;
	struct trace_stream *stream;
	struct encoder encoder;
	const char *next;

	/* A marker alone must not start a trace in a new chunk. */
	if (end - at < (long)sizeof(struct lttctf_event_record) ||
	    ((const struct lttctf_record_head *)at)->id < LTTCTF_FIRST_EVENT_ID)
		return at;
	stream = stream_of(drain);
	encoder = trace_stream_encoder(stream, drain->traces->file, scratch->packet);
	if (calibration->reset_end)
		bias_times(calibration, slice->data + (at - slice->data), end);
	next = encode_events(&encoder, at, end);
	if (stream->trace->kinds.has_stacks && !session_stores_all_stacks(drain->traces->session))
		used_stacks_add_events(&stream->trace->stacks, &stream->trace->kinds, at, next);
	trace_stream_store(stream, &encoder);
	drain->progress.events += encoder.count;
	checkpoint_commit(drain, slice->position + (uint64_t)(next - slice->data));
	checkpoint_begin(drain);
	return next;
}

static bool is_marker(const char *at, enum lttctf_record_id id)
{
	const struct lttctf_record_head *head = (const void *)at;

	return head->id == id && head->size == sizeof(*head);
}

/* After a gap we may land in a part of the ring that the writer had no memory for. */
static bool was_never_allocated(const struct drain *drain, const struct slice *slice)
{
	return drain->progress.overwritten_bytes &&
	       !((const struct lttctf_record_head *)slice->data)->id &&
	       (drain->reader.shared->loss_causes & LTTCTF_LOSS_NO_MEMORY);
}

static void store_records(struct drain *drain, struct drain_scratch *scratch,
			  const struct slice *slice)
{
	const char *end = slice->data + slice->size;
	const char *at = slice->data;

	drain->progress.overwritten_bytes += slice->overwritten_bytes;
	if (slice->starts_sub_buffer) {
		if (!apply_sync(drain, slice, at)) {
			if (was_never_allocated(drain, slice))
				drain->has_shrunk = true;
			else
				drain->progress.damaged_bytes += slice->size;
			return;
		}
		at += sizeof(struct lttctf_sync_record);
	}
	while ((at = store_events(drain, scratch, slice, at)) < end && apply_sync(drain, slice, at))
		at += sizeof(struct lttctf_sync_record);
	if (at == end || is_marker(at, LTTCTF_RECORD_PAD))
		return;
	if (is_marker(at, LTTCTF_RECORD_WRAP)) {
		ring_reader_skip_to_next_lap(&drain->reader);
		drain->has_shrunk = true;
	} else {
		drain->progress.damaged_bytes += (size_t)(end - at);
	}
}

void drain_store_slice(struct drain *drain, struct drain_scratch *scratch,
		       const struct slice *slice)
{
	checkpoint_begin(drain);
	store_records(drain, scratch, slice);
	checkpoint_commit(drain, drain->reader.position);
	if (!drain->traces->store->undo)
		return;
	/* Release only now, because the ring holds the only copy until the packet is stored. */
	ring_reader_release(&drain->reader);
	atomic_fetch_add_explicit(&scratch->doorbell->progress, 1, memory_order_relaxed);
}

bool drain_run(struct drain *drain, struct drain_scratch *scratch, enum drain_mode mode)
{
	const struct store *store = drain->traces->store;
	struct ring_reader *reader = &drain->reader;
	struct slice slice = { .data = scratch->records };
	bool may_pause = mode != DRAIN_ALL_FORCED;

	ring_reader_begin(reader, mode == DRAIN_FULL_SUB_BUFFERS);
	for (bool is_first = true; reader->position < reader->end; is_first = false) {
		/* A full chunk still gets one sub-buffer of each ring, so that none starves. */
		if (may_pause && (store_is_congested(store) || (!is_first && store_is_full(store))))
			return false;
		if (!ring_reader_next(reader, &slice))
			break;
		drain_store_slice(drain, scratch, &slice);
	}
	return true;
}

void drain_count_losses(struct drain *drain, bool is_last)
{
	struct ring_reader *reader = &drain->reader;
	bool is_snapshot = !drain->traces->store->undo;
	bool is_damaged = reader->has_invalid_position || drain->progress.damaged_bytes;

	checkpoint_begin(drain);
	/* No later sync record will tell how much was skipped, so use the ring's count. */
	if (is_last || (is_snapshot && (is_damaged || reader->position < reader->end))) {
		if (reader->has_invalid_position)
			drain->progress.damaged_bytes += reader->size;
		else if (reader->position < reader->end)
			drain->progress.overwritten_bytes += reader->end - reader->position;
		account_for_skipped(drain, reader->shared->events, !is_last);
	} else if (is_damaged) {
		trace_stream_count_lost(stream_of(drain), 0, LOSS_DAMAGE);
	}
	account_for_discarded(drain, reader->shared->discarded);
	if (drain->stream && drain->has_shrunk)
		trace_stream_count_lost(drain->stream, 0, LOSS_SHRUNK_RING);
	if (drain->stream)
		trace_stream_store_losses(drain->stream);
	drain->has_shrunk = false;
	checkpoint_commit(drain, reader->position);
}

void drain_release_stream(struct drain *drain)
{
	if (!drain->stream)
		return;
	checkpoint_begin(drain);
	trace_stream_end_losses(drain->stream);
	checkpoint_commit(drain, drain->reader.position);
	drain->stream = NULL;
}
