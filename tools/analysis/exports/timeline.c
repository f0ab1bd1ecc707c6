#include "tools/analysis/exports/timeline.h"

#include <math.h>

#include "tools/analysis/analyzers/counters.h"
#include "tools/analysis/analyzers/thread-states.h"
#include "tools/analysis/pass/fields.h"

#define ACTIVITY_PERIODS 1024
#define MEMORY_PERIODS 4096
#define MAX_FIELDS_LENGTH 160

/* Samples of the processor would crowd out the program's own events. */
enum { MARKED = 1, ACTIVITY_ONLY };

static const size_t max_markers[MARKER_SETS] = {
	[LOSS_MARKERS] = 2000,
	[SPAN_MARKERS] = 36000,
	[PROGRAM_EVENT_MARKERS] = 6000,
	[LIBC_EVENT_MARKERS] = 6000,
};

static void double_periods(struct series *series)
{
	struct map fine = series->periods;
	const struct period *period;

	series->periods = MAP_OF(struct period);
	series->shift++;
	MAP_FOR_EACH(period, &fine) {
		struct period *wide = map_get(&series->periods, map_key(period) / 2);

		wide->last = map_key(period) % 2 || !wide->count ? period->last : wide->last;
		wide->highest = !wide->count || period->highest > wide->highest ? period->highest :
										  wide->highest;
		wide->count += period->count;
	}
	map_free(&fine);
}

static void series_add(struct series *series, const struct analysis *analysis, size_t periods,
		       double value)
{
	int64_t since = analysis->last_time - analysis->first_time;
	uint64_t time = since > 0 ? since : 0;
	struct period *period;

	while (time >> series->shift >= periods)
		double_periods(series);
	period = map_get(&series->periods, time >> series->shift);
	*period = (struct period){ period->count + 1,
				   !period->count || value > period->highest ? value :
									       period->highest,
				   value };
}

static struct thread_row *thread_row_of(struct timeline *timeline, struct thread *thread)
{
	struct thread_row *row = thread->slots[THREAD_TRACK];

	if (!row) {
		thread->slots[THREAD_TRACK] = row =
			DICTIONARY_GET(&timeline->thread_rows, struct thread_row, KEY(thread));
		*row = (struct thread_row){ thread, .activity = { MAP_OF(struct period), 0 } };
	}
	return row;
}

static struct thread_row *named_row_of(struct timeline *timeline, const struct thread *thread,
				       const struct label *label, bool is_counter)
{
	struct thread_row *row = DICTIONARY_GET(&timeline->thread_rows, struct thread_row,
						KEY(thread->process), KEY(label), is_counter);

	if (!row->thread)
		*row = (struct thread_row){
			thread, label, { MAP_OF(struct period), 0 }, .is_counter = is_counter
		};
	row->events++;
	return row;
}

/* Returns where the mark is kept, or NULL. */
static struct marker *try_add_marker(struct timeline *timeline, int set, struct marker marker)
{
	struct markers *markers = &timeline->markers[set];
	struct marker *items =
		markers->items ? markers->items : xcalloc(max_markers[set], sizeof(marker));
	size_t at = 0;

	markers->items = items;
	markers->candidates++;
	if (markers->count < max_markers[set]) {
		for (at = markers->count++; at && items[(at - 1) / 2].rank > marker.rank;
		     at = (at - 1) / 2)
			items[at] = items[(at - 1) / 2];
	} else if (marker.rank > items->rank) {
		free(items->fields);
		for (size_t child; (child = 2 * at + 1) < markers->count; at = child) {
			child += child + 1 < markers->count &&
				 items[child + 1].rank < items[child].rank;
			if (items[child].rank >= marker.rank)
				break;
			items[at] = items[child];
		}
	} else {
		return NULL;
	}
	items[at] = marker;
	return &items[at];
}

static void describe(struct marker *marker, const struct label *label, struct field_list fields)
{
	struct buffer text = { 0 };

	if (!marker || label->function)
		return;
	fields_add_text(&text, fields);
	if (text.size)
		marker->fields =
			xformat("%.*s%s",
				text.size > MAX_FIELDS_LENGTH ? MAX_FIELDS_LENGTH : (int)text.size,
				text.data, text.size > MAX_FIELDS_LENGTH ? "..." : "");
	free(text.data);
}

static struct marker *try_add_span(struct timeline *timeline, struct thread *thread,
				   enum marker_kind kind, int64_t end)
{
	const struct span_state *span = innermost_span(thread);
	uint64_t duration = span_elapsed(span, end);
	struct thread_row *row = span->head.is_request ?
					 named_row_of(timeline, span->thread, span->label, false) :
					 thread_row_of(timeline, span->thread);

	return try_add_marker(timeline, SPAN_MARKERS,
			      (struct marker){ kind == MARKER_SPAN ? duration : UINT64_MAX, kind,
					       row, span->depth, span->begin, duration,
					       .name = span->label->text,
					       .request = span->request });
}

static void sample_memory(struct timeline *timeline)
{
	if (timeline->live_bytes != timeline->heaps->live_bytes && timeline->analysis->event_count)
		series_add(&timeline->memory, timeline->analysis, MEMORY_PERIODS,
			   (double)(timeline->live_bytes = timeline->heaps->live_bytes));
}

static void on_event(void *state, const struct event *event)
{
	struct timeline *timeline = state;
	struct thread_row *row = event->is_counted ? thread_row_of(timeline, event->thread) : NULL;
	int set = event->label->call ? LIBC_EVENT_MARKERS : PROGRAM_EVENT_MARKERS;
	/* Multiples of the golden ratio spread the sample evenly. */
	uint64_t rank = timeline->markers[set].candidates * UINT64_C(0x9e3779b97f4a7c15);
	struct marker *marker = NULL;

	if (!row)
		return;
	row->events++;
	if (!timeline->analysis->is_past_end)
		series_add(&row->activity, timeline->analysis, ACTIVITY_PERIODS, 0);
	if (event->operation == ACTIVITY_ONLY)
		return;
	sample_memory(timeline);
	if (event->class->span.is_counter && isfinite(counter_value(event)))
		series_add(&named_row_of(timeline, event->thread, event->label, true)->activity,
			   timeline->analysis, ACTIVITY_PERIODS, counter_value(event));
	else if (event_ends_span(event))
		marker = try_add_span(timeline, event->thread, MARKER_SPAN, event->time);
	else if (!event->span)
		marker = try_add_marker(timeline, set,
					(struct marker){ rank, MARKER_EVENT, row,
							 event->thread->open.depth, event->time,
							 .name = event->class->name });
	describe(marker, event->label, fields_of_event(event));
}

static void on_unfinished(void *state, struct thread *thread, bool is_last)
{
	const struct span_state *span = innermost_span(thread);

	if (span->is_counted)
		describe(try_add_span(state, thread, MARKER_UNFINISHED,
				      is_last ? span_final_time(span) : span->begin),
			 span->label, fields_of_span(span));
}

static void on_loss(void *state, struct thread *thread, const struct ctf_item *item)
{
	struct timeline *timeline = state;
	const struct ctf_loss *loss = &item->loss;
	bool is_damage = item->kind != CTF_ITEM_LOSS;
	int64_t time = is_damage ? thread->process->last_time : item->time;
	struct marker *marker;

	if (time < timeline->analysis->begin)
		return;
	marker = try_add_marker(
		timeline, LOSS_MARKERS,
		(struct marker){ is_damage || loss->packets ? UINT64_MAX :
							      loss->discarded + loss->overwritten,
				 MARKER_LOSS, thread_row_of(timeline, thread), .time = time,
				 .name = is_damage ? "Damage" : "Loss" });
	if (marker && !is_damage)
		marker->fields = xformat("%ju events lost, %ju overwritten, %ju packets missing",
					 (uintmax_t)loss->discarded, (uintmax_t)loss->overwritten,
					 (uintmax_t)loss->packets);
}

static void end_process(void *state, struct process *process)
{
	(void)process;
	sample_memory(state);
}

static int classify(const struct event_class *class)
{
	if (event_class_is_journal(class) || event_class_is_thread_state(class))
		return 0;
	return strcmp(class->group, "@cpu") == 0 ? ACTIVITY_ONLY : MARKED;
}

static void free_timeline(void *state)
{
	struct timeline *timeline = state;

	for (struct markers *markers = timeline->markers; markers < timeline->markers + MARKER_SETS;
	     markers++) {
		for (size_t i = 0; i < markers->count; i++)
			free(markers->items[i].fields);
		free(markers->items);
	}
	FOR_EACH_VALUE(struct thread_row, row, &timeline->thread_rows)
		map_free(&row->activity.periods);
	dictionary_free(&timeline->thread_rows);
	map_free(&timeline->memory.periods);
}

struct timeline *timeline_add(struct analysis *analysis)
{
	static const struct analyzer analyzer = {
		.size = sizeof(struct timeline),
		.classify = classify,
		.event = on_event,
		.unfinished = on_unfinished,
		.loss = on_loss,
		.process_end = end_process,
		.free = free_timeline,
		.follows_spans_to_end = true,
	};
	const struct heaps *heaps = analysis_add(analysis, &heap_analyzer);
	struct timeline *timeline = analysis_add(analysis, &analyzer);

	if (!timeline->heaps)
		timeline->memory.periods = MAP_OF(struct period);
	timeline->heaps = heaps;
	return timeline;
}
