#include "tools/sessiond/drain/drain.h"

/* Each takes a jump out of a signal handler that came between two adjacent stores. */
#define MOST_ABANDONED_WRITES 64

/* A drain's progress, which it keeps in the ring's table entry for the next daemon. */
struct checkpoint {
	uint64_t position;
	uint64_t unshown_lost;
	uint64_t unshown_overwritten;
	struct drain_progress done;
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
	struct checkpoint checkpoint = { .position = position, .done = drain->done };
	const struct trace_stream *stream = drain->stream;
	struct undo *undo = drain->traces->store->undo;

	if (!undo)
		return;
	if (stream) {
		checkpoint.unshown_lost = stream->file.info.discarded - stream->discarded_stored;
		checkpoint.unshown_overwritten =
			stream->file.info.overwritten - stream->overwritten_stored;
	}
	memcpy(drain->reader.shared->checkpoint, &checkpoint, sizeof(checkpoint));
	undo_end(undo);
}

/* Returns the losses that were counted but that no packet showed. */
static struct counts checkpoint_restore(struct drain *drain)
{
	const struct lttctf_ring *shared = drain->reader.shared;
	struct checkpoint checkpoint;

	memcpy(&checkpoint, shared->checkpoint, sizeof(checkpoint));
	if (checkpoint.position % sizeof(uint64_t) || checkpoint.position > shared->committed ||
	    checkpoint.unshown_lost > MOST_PLAUSIBLE_LOSSES ||
	    checkpoint.unshown_overwritten > MOST_PLAUSIBLE_LOSSES)
		return (struct counts){ .causes = LOSS_DAMAGE };
	drain->reader.position = checkpoint.position;
	drain->done = checkpoint.done;
	/* The last daemon may not have got to this, and a full ring brings no further slice. */
	ring_reader_release(&drain->reader);
	return (struct counts){ .lost = checkpoint.unshown_lost,
				.overwritten = checkpoint.unshown_overwritten };
}

static void enter_trace(struct drain *drain, struct trace *trace)
{
	const struct lttctf_owner *owner = &drain->done.owner;
	struct ctf_packet_info *info;

	if (!drain->stream || drain->stream->trace != trace)
		drain->stream = trace_stream_of_ring(trace, drain->ring);
	info = &drain->stream->file.info;
	info->tid = owner->tid;
	info->cpu = drain->done.cpu;
	memcpy(info->thread_name, owner->thread_name, sizeof(info->thread_name) - 1);
}

static struct trace_stream *stream_of(struct drain *drain)
{
	struct trace_map *traces = drain->traces;

	if (!drain->stream) {
		struct trace *trace =
			drain->done.owner.pid ? trace_map_get(traces, &drain->done.owner) : NULL;

		enter_trace(drain, trace ?: trace_map_get_own(traces));
	}
	return drain->stream;
}

/* The session's totals have them already. */
static void carry_over(struct drain *drain, struct counts unshown)
{
	struct totals *totals = drain->traces->store->tally->total;

	if (!unshown.lost && !unshown.overwritten && !unshown.causes)
		return;
	trace_stream_count_lost(stream_of(drain), unshown.lost, unshown.causes);
	trace_stream_count_overwritten(stream_of(drain), unshown.overwritten);
	if (!drain->traces->session->totals_were_reset) {
		totals->lost -= unshown.lost;
		totals->overwritten -= unshown.overwritten;
	}
}

void drain_start(struct drain *drain)
{
	const struct trace_map *traces = drain->traces;

	ring_reader_init(&drain->reader, traces->file, buffer_file_ring(traces->file, drain->ring),
			 &traces->session->settings);
	if (traces->session->was_resumed)
		carry_over(drain, checkpoint_restore(drain));
}

/* A sync record may have a smaller count than the ring had when it was last settled. */
static void account_for_discarded(struct drain *drain, uint64_t discarded)
{
	const struct lttctf_ring *shared = drain->reader.shared;
	uint64_t latest = shared->discarded;

	if (latest < drain->done.discarded || discarded > MOST_PLAUSIBLE_LOSSES) {
		trace_stream_count_lost(stream_of(drain), 0, LOSS_DAMAGE);
	} else if (discarded > drain->done.discarded) {
		trace_stream_count_lost(stream_of(drain), discarded - drain->done.discarded,
					shared->loss_causes & LOSS_WRITER_CAUSES);
		drain->done.discarded = discarded;
	}
}

/*
 * With nothing passed over, a small surplus is of writes that were abandoned, and never completed.
 * Any surplus is possible if the count is later than the records, since the writer has gone on.
 */
static void account_for_passed_over(struct drain *drain, uint64_t events, bool count_is_later)
{
	uint64_t missing = events > drain->done.events ? events - drain->done.events : 0;
	uint64_t bytes = drain->done.overwritten_bytes + drain->done.damaged_bytes;
	uint64_t most = bytes / sizeof(struct lttctf_event_record);
	bool is_damaged = drain->done.damaged_bytes || events < drain->done.events ||
			  (!count_is_later && missing > most + MOST_ABANDONED_WRITES);

	missing = missing < most ? missing : most;
	if (is_damaged)
		trace_stream_count_lost(stream_of(drain), missing, LOSS_DAMAGE);
	else if (missing)
		trace_stream_count_overwritten(stream_of(drain), missing);
	drain->done.events = events;
	drain->done.overwritten_bytes = 0;
	drain->done.damaged_bytes = 0;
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
	drain->done.owner = sync->owner;
	drain->done.cpu = sync->cpu;
	enter_trace(drain, trace);
	account_for_passed_over(drain, sync->events, false);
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

/* Makes one packet of the events up to the next record that is none. */
static const char *store_events(struct drain *drain, struct drain_workspace *workspace,
				const struct slice *slice, const char *at)
{
	const struct calibration *calibration = &drain->traces->session->state->calibration;
	const char *end = slice->data + slice->size;
	struct trace_stream *stream;
	struct encoder encoder;

	/* A mark alone is no reason to start a trace in a new chunk. */
	if (end - at < (long)sizeof(struct lttctf_event_record) ||
	    ((const struct lttctf_record_head *)at)->id < LTTCTF_FIRST_EVENT_ID)
		return at;
	stream = stream_of(drain);
	encoder = trace_stream_encoder(stream, drain->traces->file, workspace->packet);
	if (calibration->break_end)
		bias_times(calibration, slice->data + (at - slice->data), end);
	at = encode_events(&encoder, at, end);
	trace_stream_store(stream, &encoder);
	drain->done.events += encoder.count;
	checkpoint_commit(drain, slice->position + (uint64_t)(at - slice->data));
	checkpoint_begin(drain);
	return at;
}

static bool is_mark(const char *at, enum lttctf_record_id id)
{
	const struct lttctf_record_head *head = (const void *)at;

	return head->id == id && head->size == sizeof(*head);
}

/* After a gap we may land in a part of the ring that the writer had no memory for. */
static bool was_left_out(const struct drain *drain, const struct slice *slice)
{
	return drain->done.overwritten_bytes &&
	       !((const struct lttctf_record_head *)slice->data)->id &&
	       (drain->reader.shared->loss_causes & LTTCTF_LOSS_NO_MEMORY);
}

static void store_records(struct drain *drain, struct drain_workspace *workspace,
			  const struct slice *slice)
{
	const char *end = slice->data + slice->size;
	const char *at = slice->data;

	drain->done.overwritten_bytes += slice->overwritten_bytes;
	if (slice->starts_sub_buffer) {
		if (!apply_sync(drain, slice, at)) {
			if (was_left_out(drain, slice))
				drain->has_shrunk = true;
			else
				drain->done.damaged_bytes += slice->size;
			return;
		}
		at += sizeof(struct lttctf_sync_record);
	}
	while ((at = store_events(drain, workspace, slice, at)) < end &&
	       apply_sync(drain, slice, at))
		at += sizeof(struct lttctf_sync_record);
	if (at == end || is_mark(at, LTTCTF_RECORD_PAD))
		return;
	if (is_mark(at, LTTCTF_RECORD_WRAP)) {
		ring_reader_skip_to_next_lap(&drain->reader);
		drain->has_shrunk = true;
	} else {
		drain->done.damaged_bytes += (size_t)(end - at);
	}
}

void drain_store_slice(struct drain *drain, struct drain_workspace *workspace,
		       const struct slice *slice)
{
	checkpoint_begin(drain);
	store_records(drain, workspace, slice);
	checkpoint_commit(drain, drain->reader.position);
	if (!drain->traces->store->undo)
		return;
	/* Only now: until its packet is stored, the ring holds an event's one copy. */
	ring_reader_release(&drain->reader);
	atomic_fetch_add_explicit(&workspace->doorbell->progress, 1, memory_order_relaxed);
}

bool drain_run(struct drain *drain, struct drain_workspace *workspace, enum drain_reach reach)
{
	const struct store *store = drain->traces->store;
	struct ring_reader *reader = &drain->reader;
	struct slice slice = { .data = workspace->records };
	bool may_pause = reach != DRAIN_ALL_REGARDLESS;

	ring_reader_begin(reader, reach == DRAIN_FULL_SUB_BUFFERS);
	for (bool is_first = true; reader->position < reader->end; is_first = false) {
		/* A full chunk takes one sub-buffer more of each ring, so that none is starved. */
		if (may_pause && (store_is_congested(store) || (!is_first && store_is_full(store))))
			return false;
		if (!ring_reader_next(reader, &slice))
			break;
		drain_store_slice(drain, workspace, &slice);
	}
	return true;
}

void drain_settle(struct drain *drain, bool is_last)
{
	struct ring_reader *reader = &drain->reader;
	bool is_snapshot = !drain->traces->store->undo;
	bool is_damaged = reader->is_confused || drain->done.damaged_bytes;

	checkpoint_begin(drain);
	/* A snapshot, too, reads no later record that would tell how much was passed over. */
	if (is_last || (is_snapshot && (is_damaged || reader->position < reader->end))) {
		if (reader->is_confused)
			drain->done.damaged_bytes += reader->size;
		else if (reader->position < reader->end)
			drain->done.overwritten_bytes += reader->end - reader->position;
		account_for_passed_over(drain, reader->shared->events, !is_last);
	} else if (is_damaged) {
		trace_stream_count_lost(stream_of(drain), 0, LOSS_DAMAGE);
	}
	account_for_discarded(drain, reader->shared->discarded);
	if (drain->stream && drain->has_shrunk)
		trace_stream_count_lost(drain->stream, 0, LOSS_SHRUNK_RING);
	if (drain->stream)
		trace_stream_show_losses(drain->stream);
	drain->has_shrunk = false;
	checkpoint_commit(drain, reader->position);
}

void drain_leave_stream(struct drain *drain)
{
	if (!drain->stream)
		return;
	checkpoint_begin(drain);
	trace_stream_end_losses(drain->stream);
	checkpoint_commit(drain, drain->reader.position);
	drain->stream = NULL;
}
