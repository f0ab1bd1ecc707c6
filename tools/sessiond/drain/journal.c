#include "tools/sessiond/drain/journal.h"

#include "tools/common/alloc.h"

#define SMALLEST_ENTRY (sizeof(struct lttctf_journal_entry) + sizeof(struct lttctf_event_record))
#define LARGEST_ENTRY (sizeof(struct lttctf_journal_entry) + LTTCTF_MAX_RECORD_SIZE)

/* Consecutive entries of one process make one packet. */
struct batch {
	struct trace_map *traces;
	struct drain_workspace *workspace;
	struct trace_stream *stream;
	struct encoder encoder;
};

static void store_batch(struct batch *batch)
{
	if (batch->stream)
		trace_stream_store(batch->stream, &batch->encoder);
	batch->stream = NULL;
}

static void start_batch(struct batch *batch, struct trace *trace)
{
	store_batch(batch);
	batch->stream = trace_stream_of_ring(trace, STREAM_OF_JOURNAL);
	batch->stream->file.info.tid = trace->process.pid;
	strncpy(batch->stream->file.info.thread_name, trace->program, CTF_THREAD_NAME_SIZE - 1);
	batch->encoder =
		trace_stream_encoder(batch->stream, batch->traces->file, batch->workspace->packet);
}

/* For a sound record whose only string is its last field. */
static char *last_string(const struct lttctf_event_record *record, const struct event_kind *kind)
{
	const char *text = (const char *)record + kind->record_size;

	return must_have(strndup(text, record->slots[kind->field_count - 1]));
}

static bool is_event(const struct event_kind *kind, const char *name, size_t field_count)
{
	return strcmp(lttctf_descriptor_name(kind->descriptor), name) == 0 &&
	       kind->field_count == field_count && !memchr(kind->field_bytes, 0, field_count - 1) &&
	       kind->layout->fields[field_count - 1].type == LTTCTF_TYPE_STRING;
}

static void act_on(const struct trace *trace, const struct lttctf_event_record *record)
{
	const struct event_kind *kind = event_kinds_find(&trace->kinds, record->head.id);

	if (is_event(kind, LTTCTF_EVENT_NOTICE, 1)) {
		char *text = last_string(record, kind);

		tally_add_notice(&trace->session->tally, 0,
				 xformat("%s %.500s", trace->program, text));
		free(text);
	} else if (is_event(kind, LTTCTF_EVENT_EXEC, 4) && session_follows_execs(trace->session)) {
		escapes_note_exec(&trace->session->escapes,
				  (struct exec){ .pid = (int32_t)record->slots[0],
						 .since_ns = record->slots[1],
						 .state = (int)record->slots[2],
						 .path = last_string(record, kind) });
	}
}

/* It tells of a moment, unlike the entries that describe a process in each of its chunks. */
static bool is_exec(struct trace *trace, const struct buffer_file *file, uint32_t id)
{
	const struct event_kind *kind = event_kinds_find(&trace->kinds, id);

	if (!kind && id >= LTTCTF_FIRST_EVENT_ID)
		kind = event_kinds_load(&trace->kinds, file, id);
	return kind && is_event(kind, LTTCTF_EVENT_EXEC, 4);
}

static bool store_entry(struct batch *batch, struct member *member,
			struct lttctf_journal_entry *entry, uint64_t position)
{
	struct lttctf_event_record *record = (void *)(entry + 1);
	const char *end = (const char *)entry + entry->size;
	bool is_repeated = position < member->journal_stored;
	struct trace *trace = member->trace;

	if (record->head.size != entry->size - sizeof(*entry))
		return false;
	trace->journal_position = position + entry->size;
	if (is_repeated && is_exec(trace, batch->traces->file, record->head.id))
		return true;
	if (!batch->stream || batch->stream->trace != trace)
		start_batch(batch, trace);
	if (trace->session->settings.clock == LTTCTF_CLOCK_CYCLES)
		record->time = entry->cycles;
	if (trace->session->state->calibration.break_end)
		record->time =
			calibration_ticks_of(&trace->session->state->calibration, record->time);
	if (encode_events(&batch->encoder, (const char *)record, end) != end)
		return false;
	if (!is_repeated) {
		act_on(trace, record);
		member->journal_stored = position + entry->size;
	}
	return true;
}

static bool take_entry(struct batch *batch, struct lttctf_journal_entry *entry, uint64_t position)
{
	const struct lttctf_record_head *head = (const void *)(entry + 1);
	struct trace_map *traces = batch->traces;
	uint32_t key = entry->process.process_key;
	bool is_new = position >= traces->journal_frontier;
	bool is_farewell = head->id == LTTCTF_RECORD_CHILD_DONE && key;
	struct member *member;

	/* In a recording, a process gets a trace for its journal alone. */
	if (is_new && !is_farewell && session_is_recording(traces->session) &&
	    !trace_map_get(traces, &entry->process))
		return false;
	if (traces->must_reread_journal)
		return true;
	if (is_new) {
		traces->journal_frontier = position + entry->size;
		if (key >= traces->journal_keys)
			traces->journal_keys = (uint64_t)key + 1;
	}
	member = trace_map_find_member(traces, key);
	if (member && is_farewell)
		member->is_done = true;
	if (!member || is_farewell || !member->trace || position < member->trace->journal_position)
		return true;
	return store_entry(batch, member, entry, position);
}

static bool has_sound_size(const struct lttctf_journal_entry *entry)
{
	return entry->size >= SMALLEST_ENTRY && entry->size <= LARGEST_ENTRY &&
	       entry->size % sizeof(uint64_t) == 0;
}

static bool read_part(const struct trace_map *traces, char *data, size_t size)
{
	return buffer_file_read(traces->file, data, size,
				traces->file->header.journal.offset + traces->journal_position);
}

/* Copies twice, since one copy could hold an entry's last word but not all that came before. */
static size_t read_finished(const struct trace_map *traces, char *data, size_t size, bool is_last)
{
	size_t finished = 0;

	if (!read_part(traces, data, size))
		return 0;
	while (size - finished >= SMALLEST_ENTRY) {
		const struct lttctf_journal_entry *entry = (const void *)(data + finished);

		if (is_last && !entry->size)
			finished += sizeof(uint64_t);
		else if (has_sound_size(entry) && entry->size <= size - finished &&
			 (entry->is_finished || is_last))
			finished += entry->size;
		else
			break;
	}
	/* Pairs with the release in finish_entry() in the runtime's journal.c. */
	atomic_thread_fence(memory_order_acquire);
	return finished && read_part(traces, data, finished) ? finished : 0;
}

static void count_lost(struct trace_map *traces, uint64_t count, uint32_t cause)
{
	trace_stream_count_lost(trace_stream_of_ring(trace_map_get_own(traces), STREAM_OF_JOURNAL),
				count, cause);
}

static void store_entries(struct trace_map *traces, struct drain_workspace *workspace, size_t size)
{
	struct batch batch = { .traces = traces, .workspace = workspace };

	for (size_t at = 0; at < size && !traces->must_reread_journal;) {
		struct lttctf_journal_entry *entry = (void *)(workspace->records + at);

		if (!has_sound_size(entry) || entry->size > size - at) {
			at += sizeof(uint64_t);
			continue;
		}
		if (entry->is_finished && !take_entry(&batch, entry, traces->journal_position + at))
			count_lost(traces, 1, LOSS_DAMAGE);
		at += entry->size;
	}
	store_batch(&batch);
}

static void rewind_if_needed(struct trace_map *traces)
{
	if (traces->must_reread_journal)
		traces->journal_position = 0;
	traces->must_reread_journal = false;
}

void journal_collect(struct trace_map *traces, struct drain_workspace *workspace, bool is_last)
{
	const struct lttctf_buffer_header *header = buffer_file_live_header(traces->file);
	uint64_t losses = header->journal_losses;
	uint64_t end = header->journal_bytes;
	size_t size = 1;

	if (!session_is_recording(traces->session) && !traces->member_count)
		return;
	rewind_if_needed(traces);
	while (size && traces->journal_position < end && end <= traces->file->header.journal.size) {
		size = end - traces->journal_position;
		if (size > sizeof(workspace->records))
			size = sizeof(workspace->records);
		size = read_finished(traces, workspace->records, size, is_last);
		store_entries(traces, workspace, size);
		traces->journal_position += size;
		rewind_if_needed(traces);
	}
	if (is_last &&
	    (traces->journal_position + SMALLEST_ENTRY <= end || losses > MOST_PLAUSIBLE_LOSSES)) {
		count_lost(traces, 0, LOSS_DAMAGE);
	} else if (losses > traces->journal_losses && losses <= MOST_PLAUSIBLE_LOSSES) {
		count_lost(traces, losses - traces->journal_losses, LTTCTF_LOSS_NO_MEMORY);
		traces->journal_losses = losses;
	}
}
