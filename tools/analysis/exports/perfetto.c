/* Perfetto's own format: tracks for threads, requests, counters and each process's heap. */
#include "tools/analysis/analyzers/counters.h"
#include "tools/analysis/analyzers/heap.h"
#include "tools/analysis/exports/perfetto-tracks.h"
#include "tools/analysis/pass/fields.h"
#include "tools/print/text-value.h"

/* The counter moves when the heap has changed by this fraction of its size. */
#define COUNTER_STEP 128
/* Perfetto drops a slice that begins at depth 512, and then takes its end for another's. */
#define MAX_DEPTH 500

enum { ANY_EVENT = 1, SAMPLE };

static void add_field(struct writer *writer, const char *name, const struct ctf_value *value)
{
	const struct ctf_type *type = value->type;
	size_t start = perfetto_open_annotation(writer, name);

	if (type->kind == CTF_INTEGER && type->integer.size <= 64) {
		proto_add_number(writer->out,
				 type->integer.base == 16 ? ANNOTATION_POINTER :
				 type->integer.is_signed  ? ANNOTATION_SIGNED :
							    ANNOTATION_UNSIGNED,
				 value->bits);
	} else if (type->kind == CTF_FLOAT) {
		proto_add_double(writer->out, ANNOTATION_DOUBLE, ctf_value_double(value));
	} else {
		if (ctf_is_text(type) && !ctf_text_is_raw(type))
			buffer_add(&writer->scratch, value->bytes, ctf_value_text_length(value));
		else
			text_add_value(&writer->scratch, value);
		buffer_add_byte(&writer->scratch, '\0');
		proto_add_text(writer->out, ANNOTATION_STRING, writer->scratch.data);
		writer->scratch.size = 0;
	}
	proto_close(writer->out, start);
}

static void add_fields(struct writer *writer, const struct label *label, struct field_list fields)
{
	const struct ctf_value *value;
	const char *name;

	while (!label->function && (value = fields_next(&fields, &name)))
		add_field(writer, name, value);
}

static void begin_slice(struct writer *writer, uint64_t track, const struct span_state *span)
{
	perfetto_open_event(writer, track, SLICE_BEGIN, span->label->text);
	add_fields(writer, span->label, fields_of_span(span));
	perfetto_add_stack(writer, span->stack);
	/* Perfetto draws an arrow from each slice of a flow to the next. */
	if (span->request)
		proto_add_fixed(writer->out, EVENT_FLOW, span->request);
	perfetto_close_packet(writer, &span->begin);
}

/*
 * An end closes the innermost slice of its track. So a span that does not nest, or is too deep, has
 * a track of its own, and is written whole when it ends.
 */
static void open_slice_end(struct writer *writer, const struct span_state *span, int64_t end)
{
	uint64_t track = perfetto_thread_track(writer, span->thread);

	if (!span->slots[SPAN_TRACK]) {
		track = perfetto_span_track(writer, span, end);
		begin_slice(writer, track, span);
	}
	perfetto_open_event(writer, track, SLICE_END, NULL);
}

static void sample_heap(struct writer *writer, const struct event *event, uint64_t bytes)
{
	struct track *track = perfetto_process_track(writer, event->process);
	uint64_t change = bytes > track->counter_value ? bytes - track->counter_value :
							 track->counter_value - bytes;
	size_t start;

	if (change <= bytes / COUNTER_STEP)
		return;
	if (!track->counter_uuid) {
		perfetto_open_track(writer, &track->counter_uuid);
		proto_add_number(writer->out, TRACK_PARENT, track->uuid);
		proto_add_text(writer->out, TRACK_NAME, "heap");
		start = proto_open(writer->out, TRACK_COUNTER);
		proto_add_number(writer->out, COUNTER_UNIT, UNIT_BYTES);
		proto_close(writer->out, start);
		perfetto_close_packet(writer, NULL);
	}
	perfetto_open_event(writer, track->counter_uuid, COUNTER, NULL);
	proto_add_number(writer->out, EVENT_COUNTER_VALUE, track->counter_value = bytes);
	perfetto_close_packet(writer, &event->time);
}

static void on_event(void *state, const struct event *event)
{
	const struct heap *heap = event->process->slots[PROCESS_HEAP];
	struct span_state *span = event->span;
	struct writer *writer = state;

	if (event_ends_span(event) && span->is_counted) {
		open_slice_end(writer, span, event->time);
		add_fields(writer, event->label, fields_of_half(event));
		perfetto_close_packet(writer, &event->time);
	} else if (event->class->role == SPAN_BEGIN) {
		if (span->is_counted && !span->head.is_request && span->depth < MAX_DEPTH &&
		    !selection_overlaps(writer->analysis->selection, event->item)) {
			begin_slice(writer, perfetto_thread_track(writer, event->thread), span);
			span->slots[SPAN_TRACK] = event->thread->slots[THREAD_TRACK];
		}
	} else if (event->is_counted && event->class->span.is_counter) {
		perfetto_open_event(writer,
				    perfetto_counter_track(writer, event->process, event->label),
				    COUNTER, NULL);
		proto_add_double(writer->out, EVENT_REAL_COUNTER_VALUE, counter_value(event));
		perfetto_close_packet(writer, &event->time);
	} else if (event->is_counted) {
		uint64_t track = event->operation == SAMPLE ?
					 perfetto_state_track(writer, event->thread) :
					 perfetto_thread_track(writer, event->thread);

		perfetto_open_event(writer, track, INSTANT, event->class->name);
		add_fields(writer, event->label, fields_of_half(event));
		perfetto_add_stack(writer, event_stack(event));
		perfetto_close_packet(writer, &event->time);
	}
	if (heap && event->is_counted && !writer->analysis->is_past_end)
		sample_heap(writer, event, heap->live.bytes);
}

static void on_unfinished(void *state, struct thread *thread, bool is_last)
{
	int64_t time =
		is_last ? span_final_time(innermost_span(thread)) : thread->process->last_time;

	if (!innermost_span(thread)->is_counted)
		return;
	open_slice_end(state, innermost_span(thread), time);
	perfetto_annotate_number(state, "unfinished", ANNOTATION_UNSIGNED, 1);
	perfetto_close_packet(state, &time);
}

static void on_loss(void *state, struct thread *thread, const struct ctf_item *item)
{
	struct writer *writer = state;

	if (item->kind != CTF_ITEM_LOSS || item->time < writer->analysis->begin)
		return;
	perfetto_open_event(writer, perfetto_thread_track(writer, thread), INSTANT, "lttctf:loss");
	perfetto_annotate_number(writer, "lost", ANNOTATION_UNSIGNED, item->loss.discarded);
	perfetto_annotate_number(writer, "overwritten", ANNOTATION_UNSIGNED,
				 item->loss.overwritten);
	perfetto_annotate_number(writer, "packets", ANNOTATION_UNSIGNED, item->loss.packets);
	perfetto_close_packet(writer, &item->time);
}

static int classify(const struct event_class *class)
{
	if (event_class_is_thread_state(class))
		return 0;
	if (strcmp(class->group, "@cpu") == 0)
		return SAMPLE;
	return !event_class_is_journal(class) || strcmp(class->name, "lttctf:process") == 0;
}

static void free_writer(void *state)
{
	struct writer *writer = state;

	for (size_t i = 0; i < ARRAY_SIZE(writer->ids); i++)
		map_free(&writer->ids[i]);
	map_free(&writer->pids);
	dictionary_free(&writer->span_tracks);
	dictionary_free(&writer->counter_tracks);
	free(writer->interned.data);
	free(writer->scratch.data);
}

static void start_writer(void *state)
{
	struct writer *writer = state;

	analysis_add(writer->analysis, &heap_analyzer);
	perfetto_follow_states(writer);
}

static char *start(struct exporter *exporter)
{
	static const struct analyzer analyzer = {
		.size = sizeof(struct writer),
		.classify = classify,
		.event = on_event,
		.start = start_writer,
		.unfinished = on_unfinished,
		.follows_spans_to_end = true,
		.loss = on_loss,
		.process_end = perfetto_end_states,
		.free = free_writer,
	};
	struct writer *writer = analysis_add(&exporter->analysis, &analyzer);

	writer->exporter = exporter;
	writer->out = &exporter->out;
	exporter->analysis.selection->finds_overlaps = true;
	return NULL;
}

const struct export_format perfetto_format = {
	.name = "perfetto",
	.extensions = ".pftrace .perfetto-trace .perfetto ",
	.is_binary = true,
	.start = start,
};
