/* Perfetto's own format: a track for each thread, and a counter for each process's heap. */
#include "tools/analysis/analyzers/heap.h"
#include "tools/analysis/exports/perfetto-tracks.h"
#include "tools/analysis/pass/fields.h"
#include "tools/print/text-value.h"

/* The counter moves when the heap has changed by this fraction of its size. */
#define COUNTER_STEP 128

static void open_event(struct writer *writer, uint64_t track, int type, const char *name)
{
	perfetto_open_packet(writer, PACKET_EVENT);
	proto_add_number(writer->out, EVENT_TYPE, type);
	proto_add_number(writer->out, EVENT_TRACK, track);
	if (name)
		proto_add_number(writer->out, EVENT_NAME_ID,
				 perfetto_intern(writer, INTERNED_EVENT_NAME, name));
}

static size_t open_note(struct writer *writer, const char *name)
{
	size_t opening = proto_open(writer->out, EVENT_ANNOTATION);

	proto_add_number(writer->out, NOTE_NAME_ID,
			 perfetto_intern(writer, INTERNED_NOTE_NAME, name));
	return opening;
}

static void add_number_note(struct writer *writer, const char *name, unsigned int field,
			    uint64_t number)
{
	size_t opening = open_note(writer, name);

	proto_add_number(writer->out, field, number);
	proto_close(writer->out, opening);
}

static void add_field(struct writer *writer, const char *name, const struct ctf_value *value)
{
	const struct ctf_type *type = value->type;
	size_t opening = open_note(writer, name);

	if (type->kind == CTF_INTEGER && type->integer.size <= 64) {
		proto_add_number(writer->out,
				 type->integer.base == 16 ? NOTE_POINTER :
				 type->integer.is_signed  ? NOTE_SIGNED :
							    NOTE_UNSIGNED,
				 value->bits);
	} else if (type->kind == CTF_FLOAT) {
		proto_add_double(writer->out, NOTE_DOUBLE, ctf_value_double(value));
	} else {
		if (ctf_is_text(type))
			buffer_add(&writer->scratch, value->bytes, ctf_value_text_length(value));
		else
			text_add_value(&writer->scratch, value);
		buffer_add_byte(&writer->scratch, '\0');
		proto_add_text(writer->out, NOTE_STRING, writer->scratch.data);
		writer->scratch.size = 0;
	}
	proto_close(writer->out, opening);
}

static void add_event(struct writer *writer, const struct event *event, int type, const char *name)
{
	struct field_list fields = fields_of_half(event);
	const struct ctf_value *value;
	const char *field;

	open_event(writer, perfetto_thread_track(writer, event->thread), type, name);
	while (!event->label->function && (value = fields_next(&fields, &field)))
		add_field(writer, field, value);
	if (type != SLICE_END && event_stack(event))
		add_number_note(writer, "stack", NOTE_STRING_ID,
				perfetto_intern(writer, INTERNED_NOTE_STRING, event_stack(event)));
	perfetto_close_packet(writer, &event->time);
}

static void follow_heap(struct writer *writer, const struct event *event, uint64_t bytes)
{
	struct track *track = perfetto_process_track(writer, event->process);
	uint64_t change = bytes > track->counter_value ? bytes - track->counter_value :
							 track->counter_value - bytes;
	size_t opening;

	if (change <= bytes / COUNTER_STEP)
		return;
	if (!track->counter_uuid) {
		perfetto_open_track(writer, &track->counter_uuid);
		proto_add_number(writer->out, TRACK_PARENT, track->uuid);
		proto_add_text(writer->out, TRACK_NAME, "heap");
		opening = proto_open(writer->out, TRACK_COUNTER);
		proto_add_number(writer->out, COUNTER_UNIT, UNIT_BYTES);
		proto_close(writer->out, opening);
		perfetto_close_packet(writer, NULL);
	}
	open_event(writer, track->counter_uuid, COUNTER, NULL);
	proto_add_number(writer->out, EVENT_COUNTER_VALUE, track->counter_value = bytes);
	perfetto_close_packet(writer, &event->time);
}

/* An end closes whatever slice is innermost, so it is written only for a beginning that was. */
static void take_event(void *state, const struct event *event)
{
	const struct heap *heap = event->process->notes[PROCESS_HEAP];

	if (event_ends_span(event) && event->span->counts)
		add_event(state, event, SLICE_END, NULL);
	else if (event->counts && event->class->role == SPAN_BEGIN)
		add_event(state, event, SLICE_BEGIN, event->label->text);
	else if (event->counts)
		add_event(state, event, INSTANT, event->class->name);
	if (heap && event->counts)
		follow_heap(state, event, heap->live.bytes);
}

static void take_unfinished(void *state, struct thread *thread, bool is_last)
{
	int64_t time = is_last ? thread_end_time(thread) : thread->process->last_time;

	if (!innermost_span(thread)->counts)
		return;
	open_event(state, perfetto_thread_track(state, thread), SLICE_END, NULL);
	add_number_note(state, "unfinished", NOTE_UNSIGNED, 1);
	perfetto_close_packet(state, &time);
}

static void take_loss(void *state, struct thread *thread, const struct ctf_item *item)
{
	struct writer *writer = state;

	if (item->kind != CTF_ITEM_LOSS || item->time < writer->analysis->begin)
		return;
	open_event(writer, perfetto_thread_track(writer, thread), INSTANT, "lttctf:loss");
	add_number_note(writer, "lost", NOTE_UNSIGNED, item->loss.discarded);
	add_number_note(writer, "overwritten", NOTE_UNSIGNED, item->loss.overwritten);
	add_number_note(writer, "packets", NOTE_UNSIGNED, item->loss.packets);
	perfetto_close_packet(writer, &item->time);
}

static int classify(const struct event_class *class)
{
	return !event_class_is_journal(class) || strcmp(class->name, "lttctf:process") == 0;
}

static void free_writer(void *state)
{
	struct writer *writer = state;

	for (size_t i = 0; i < ARRAY_SIZE(writer->ids); i++)
		map_free(&writer->ids[i]);
	map_free(&writer->pids);
	free(writer->interned.data);
	free(writer->scratch.data);
}

static char *start(struct exporter *exporter)
{
	static const struct analyzer analyzer = {
		.size = sizeof(struct writer),
		.classify = classify,
		.event = take_event,
		.unfinished = take_unfinished,
		.loss = take_loss,
		.free = free_writer,
	};
	struct writer *writer;

	analysis_add(&exporter->analysis, &heap_analyzer);
	writer = analysis_add(&exporter->analysis, &analyzer);
	writer->exporter = exporter;
	writer->out = &exporter->out;
	return NULL;
}

const struct export_format perfetto_format = {
	.name = "perfetto",
	.extensions = ".pftrace .perfetto-trace .perfetto ",
	.is_binary = true,
	.start = start,
};
