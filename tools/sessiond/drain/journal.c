#include "tools/sessiond/drain/journal.h"

#include "liblttctf/shared/syscalls/way.h"
#include "tools/common/alloc.h"
#include "tools/sessiond/source/ids.h"

#define MIN_ENTRY_SIZE (sizeof(struct lttctf_journal_entry) + sizeof(struct lttctf_event_record))
#define MAX_ENTRY_SIZE (sizeof(struct lttctf_journal_entry) + LTTCTF_MAX_RECORD_SIZE)

#define STACK_EVENT "lttctf:stack" /* its first field is its id */
#define CALLERS_FIELD 3 /* the probe's stacks have it */
#define PROCESS_EVENT "lttctf:process" /* its first fields are pid and ppid */
#define ATTACH_EVENT "lttctf:attach" /* its first field is a pid */
#define UNLOAD_EVENT "lttctf:module_unload"

/* Consecutive entries of one process make one packet. */
struct batch {
	struct trace_map *traces;
	struct drain_scratch *scratch;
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
		trace_stream_encoder(batch->stream, batch->traces->file, batch->scratch->packet);
}

/* The record must be valid, and its only string must be its last field. */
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

/* It is said once, however many programs there are. */
static void tell_of_rewriting(struct session *session)
{
	const struct rule_list *rules = &session->options.rules;

	for (size_t i = 0; i < rules->count; i++) {
		if (pattern_reaches_syscalls(&rules->items[i].pattern))
			return summary_add_notice(
				&session->summary, 0,
				xstrdup("system calls were recorded by rewriting code, which costs "
					"little but misses those of the dynamic loader as a program "
					"starts; --syscalls-by outside records those too"));
	}
}

static void handle_notice_or_exec(const struct trace *trace, const struct buffer_file *file,
				  const struct lttctf_event_record *record)
{
	const struct event_kind *kind = event_kinds_find(&trace->kinds, record->head.id);

	if (strcmp(lttctf_descriptor_name(kind->descriptor), LTTCTF_EVENT_REWRITTEN) == 0)
		tell_of_rewriting(trace->session);
	if (is_event(kind, LTTCTF_EVENT_NOTICE, 1)) {
		char *text = last_string(record, kind);

		summary_add_notice(&trace->session->summary, 0,
				   xformat("%s %.500s", trace->program, text));
		free(text);
		return;
	}
	/* A process of a temporary session may have started programs for earlier sessions. */
	if (!is_event(kind, LTTCTF_EVENT_EXEC, 4) ||
	    (trace->session->kind == SESSION_TEMPORARY &&
	     record->slots[1] < trace->session->state->created_ns))
		return;
	if (session_follows_execs(trace->session)) {
		untraced_execs_add_exec(
			&trace->session->untraced_execs,
			(struct exec){ .pid = (int32_t)record->slots[0],
				       .since_ns = record->slots[1],
				       .state = (int)record->slots[2],
				       .path = last_string(record, kind),
				       .is_foreign = buffer_file_is_foreign(file) });
	} else if (record->slots[2] == LTTCTF_EXEC_NO_ACCESS) {
		summary_add_notice(
			&trace->session->summary, 0,
			xformat("%s ran a program that was not traced, because the shim or the runtime directory was out of its reach; `lttctf attach PID` can trace one that still runs",
				trace->program));
	}
}

static bool has_valid_size(const struct lttctf_journal_entry *entry)
{
	return entry->size >= MIN_ENTRY_SIZE && entry->size <= MAX_ENTRY_SIZE &&
	       entry->size % sizeof(uint64_t) == 0;
}

/* Returns NULL if the entry is damaged. */
static const struct event_kind *kind_of(struct trace *trace, const struct buffer_file *file,
					const struct lttctf_journal_entry *entry)
{
	const struct lttctf_record_head *head = (const void *)(entry + 1);
	const struct event_kind *kind = event_kinds_find(&trace->kinds, head->id);

	if (!kind && head->id >= LTTCTF_FIRST_EVENT_ID)
		kind = event_kinds_load(&trace->kinds, file, head->id);
	return kind && head->size == entry->size - sizeof(*entry) &&
			       head->size >= kind->record_size ?
		       kind :
		       NULL;
}

static bool has_name(const struct event_kind *kind, const char *name)
{
	return kind->field_count && strcmp(lttctf_descriptor_name(kind->descriptor), name) == 0;
}

static bool add_to_batch(struct batch *batch, struct trace *trace,
			 struct lttctf_journal_entry *entry)
{
	struct lttctf_event_record *record = (void *)(entry + 1);
	const char *end = (const char *)entry + entry->size;

	if (!batch->stream || batch->stream->trace != trace ||
	    batch->encoder.out - batch->encoder.start + entry->size > LTTCTF_MAX_SUB_BUFFER_SIZE)
		start_batch(batch, trace);
	if (trace->session->settings.clock == LTTCTF_CLOCK_CYCLES)
		record->time = entry->cycles;
	if (trace->session->state->calibration.reset_end)
		record->time =
			calibration_ticks_of(&trace->session->state->calibration, record->time);
	return encode_events(&batch->encoder, (const char *)record, end) == end;
}

static void count_lost(struct trace_map *traces, uint64_t count, uint32_t cause)
{
	trace_stream_count_lost(trace_stream_of_ring(trace_map_get_own(traces), STREAM_OF_JOURNAL),
				count, cause);
}

static bool store_stack_at(struct batch *batch, struct trace *trace, uint64_t position)
{
	const struct buffer_file *file = batch->traces->file;
	uint64_t offset = file->header.journal.offset + position;
	struct lttctf_journal_entry *entry;
	struct lttctf_journal_entry head;
	bool is_stored;

	if (!buffer_file_read(file, &head, sizeof(head), offset) || !has_valid_size(&head))
		return false;
	entry = xcalloc(1, head.size + ENCODE_SLACK);
	*entry = head;
	is_stored = buffer_file_read(file, entry + 1, head.size - sizeof(head),
				     offset + sizeof(head)) &&
		    kind_of(trace, file, entry) && add_to_batch(batch, trace, entry);
	free(entry);
	return is_stored;
}

static void store_due_stacks(struct batch *batch, struct trace *trace)
{
	for (size_t i = 0; i < trace->stacks.due_count; i++) {
		if (!store_stack_at(batch, trace, trace->stacks.due[i]))
			trace_stream_count_lost(trace_stream_of_ring(trace, STREAM_OF_JOURNAL), 1,
						LOSS_DAMAGE);
	}
	trace->stacks.due_count = 0;
}

void journal_store_due_stacks(struct trace_map *traces, struct drain_scratch *scratch)
{
	struct batch batch = { .traces = traces, .scratch = scratch };

	FOR_EACH_IMAGE(image, traces) {
		if (image->trace)
			store_due_stacks(&batch, image->trace);
	}
	store_batch(&batch);
}

/* Readers link processes by these fields, so they must agree with the trace's own pids. */
static void correct_pids(const struct trace *trace, const struct buffer_file *file,
			 const struct event_kind *kind, struct lttctf_event_record *record)
{
	if (has_name(kind, PROCESS_EVENT) && kind->field_count > 2 &&
	    buffer_file_is_foreign(file)) {
		record->slots[0] = (uint32_t)trace->process.pid;
		record->slots[1] = (uint32_t)trace->process.parent_pid;
	} else if (has_name(kind, LTTCTF_EVENT_EXEC) || has_name(kind, ATTACH_EVENT)) {
		record->slots[0] = (uint32_t)ids_pid(file, (int32_t)record->slots[0]);
	}
}

static uint32_t callers_of(const struct event_kind *kind, const struct lttctf_event_record *stack)
{
	const struct lttctf_field *fields = kind->layout->fields;

	return kind->field_count > CALLERS_FIELD && kind->field_bytes[CALLERS_FIELD] ?
		       (uint32_t)stack->slots[fields[CALLERS_FIELD].slot] :
		       0;
}

static bool store_entry(struct batch *batch, struct image *image,
			struct lttctf_journal_entry *entry, uint64_t position)
{
	struct lttctf_event_record *record = (void *)(entry + 1);
	bool is_repeated = position < image->journal_stored;
	struct trace *trace = image->trace;
	const struct event_kind *kind = kind_of(trace, batch->traces->file, entry);

	trace->journal_position = position + entry->size;
	if (!kind)
		return false;
	/* An exec is stored once. Other entries describe the process, and go in each chunk. */
	if (is_repeated && is_event(kind, LTTCTF_EVENT_EXEC, 4))
		return true;
	if (has_name(kind, STACK_EVENT) && !session_stores_all_stacks(trace->session)) {
		if (!used_stacks_offer(&trace->stacks, (uint32_t)record->slots[0],
				       callers_of(kind, record), position))
			return true;
		store_due_stacks(batch, trace);
	}
	/*
	 * A reader resolves a stack by the modules before it. So none may be left for later while
	 * the rings can still hold events from the time of a module that has gone.
	 */
	if (has_name(kind, UNLOAD_EVENT) && record->time >= batch->traces->drained_ns) {
		used_stacks_want_all(&trace->stacks);
		store_due_stacks(batch, trace);
	}
	correct_pids(trace, batch->traces->file, kind, record);
	if (!add_to_batch(batch, trace, entry))
		return false;
	if (!is_repeated) {
		/* The probe tells the user itself, and sooner. */
		if (!(batch->traces->file->header.flags & LTTCTF_BUFFER_FROM_OUTSIDE))
			handle_notice_or_exec(trace, batch->traces->file, record);
		image->journal_stored = position + entry->size;
	}
	return true;
}

static bool handle_entry(struct batch *batch, struct lttctf_journal_entry *entry, uint64_t position)
{
	const struct lttctf_record_head *head = (const void *)(entry + 1);
	struct trace_map *traces = batch->traces;
	uint32_t key = entry->process.process_key;
	bool is_new = position >= traces->journal_furthest;
	bool is_child_done = head->id == LTTCTF_RECORD_CHILD_DONE && key;
	struct image *image;

	/* In `lttctf record`, a process gets a trace even if it has only journal entries. */
	if (is_new && !is_child_done && session_is_recording(traces->session) &&
	    !trace_map_get(traces, &entry->process))
		return false;
	if (traces->must_reread_journal)
		return true;
	if (is_new) {
		traces->journal_furthest = position + entry->size;
		if (key >= traces->journal_key_limit)
			traces->journal_key_limit = (uint64_t)key + 1;
	}
	image = trace_map_find_image(traces, key);
	if (image && is_child_done)
		image->is_done = true;
	if (!image || is_child_done || !image->trace || position < image->trace->journal_position)
		return true;
	return store_entry(batch, image, entry, position);
}

static bool read_part(const struct trace_map *traces, char *data, size_t size)
{
	return buffer_file_read(traces->file, data, size,
				traces->file->header.journal.offset + traces->journal_position);
}

/* Reads twice, since one copy could show an entry as finished but lack some of its bytes. */
static size_t read_finished(const struct trace_map *traces, char *data, size_t size, bool is_last)
{
	size_t finished = 0;

	if (!read_part(traces, data, size))
		return 0;
	while (size - finished >= MIN_ENTRY_SIZE) {
		const struct lttctf_journal_entry *entry = (const void *)(data + finished);

		if (is_last && !entry->size)
			finished += sizeof(uint64_t);
		else if (has_valid_size(entry) && entry->size <= size - finished &&
			 (entry->is_finished || is_last))
			finished += entry->size;
		else
			break;
	}
	/* Pairs with the release in finish_entry() in the runtime's journal.c. */
	atomic_thread_fence(memory_order_acquire);
	return finished && read_part(traces, data, finished) ? finished : 0;
}

static void store_entries(struct trace_map *traces, struct drain_scratch *scratch, size_t size)
{
	struct batch batch = { .traces = traces, .scratch = scratch };

	for (size_t at = 0; at < size && !traces->must_reread_journal;) {
		struct lttctf_journal_entry *entry = (void *)(scratch->records + at);

		if (!has_valid_size(entry) || entry->size > size - at) {
			at += sizeof(uint64_t);
			continue;
		}
		if (entry->is_finished &&
		    !handle_entry(&batch, entry, traces->journal_position + at))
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

void journal_collect(struct trace_map *traces, struct drain_scratch *scratch, bool is_last)
{
	const struct lttctf_buffer_header *header = buffer_file_live_header(traces->file);
	uint64_t losses = header->journal_losses;
	uint64_t end = header->journal_bytes;
	size_t size = 1;

	if (!session_is_recording(traces->session) && !traces->image_count)
		return;
	journal_store_due_stacks(traces, scratch);
	rewind_if_needed(traces);
	while (size && traces->journal_position < end && end <= traces->file->header.journal.size) {
		size = end - traces->journal_position;
		if (size > sizeof(scratch->records))
			size = sizeof(scratch->records);
		size = read_finished(traces, scratch->records, size, is_last);
		store_entries(traces, scratch, size);
		traces->journal_position += size;
		rewind_if_needed(traces);
	}
	if (is_last &&
	    (traces->journal_position + MIN_ENTRY_SIZE <= end || losses > MAX_PLAUSIBLE_LOSSES)) {
		count_lost(traces, 0, LOSS_DAMAGE);
	} else if (losses > traces->journal_losses && losses <= MAX_PLAUSIBLE_LOSSES) {
		count_lost(traces, losses - traces->journal_losses, LTTCTF_LOSS_NO_MEMORY);
		traces->journal_losses = losses;
	}
}
