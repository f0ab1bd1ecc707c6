#include "tools/analysis/exports/timeline.h"

#include "tools/analysis/pass/fields.h"

#define ACTIVITY_PERIODS 1024
#define MEMORY_PERIODS 4096
#define LONGEST_FIELDS 160

static const size_t most_marks[MARK_SETS] = {
	[LOSS_MARKS] = 2000,
	[SPAN_MARKS] = 36000,
	[OWN_EVENT_MARKS] = 6000,
	[LIBC_EVENT_MARKS] = 6000,
};

static void coarsen(struct series *series)
{
	struct map fine = series->periods;
	const struct period *period;

	series->periods = MAP_OF(struct period);
	series->shift++;
	MAP_FOR_EACH(period, &fine) {
		struct period *wide = map_get(&series->periods, map_key(period) / 2);

		wide->last = map_key(period) % 2 || !wide->count ? period->last : wide->last;
		wide->highest = period->highest > wide->highest ? period->highest : wide->highest;
		wide->count += period->count;
	}
	map_free(&fine);
}

static void series_add(struct series *series, const struct analysis *analysis, size_t periods,
		       uint64_t value)
{
	int64_t since = analysis->last_time - analysis->first_time;
	uint64_t time = since > 0 ? since : 0;
	struct period *period;

	while (time >> series->shift >= periods)
		coarsen(series);
	period = map_get(&series->periods, time >> series->shift);
	*period = (struct period){ period->count + 1,
				   value > period->highest ? value : period->highest, value };
}

static struct lane *lane_of(struct timeline *timeline, struct thread *thread)
{
	struct lane *lane = thread->notes[THREAD_TRACK];

	if (!lane) {
		thread->notes[THREAD_TRACK] = lane =
			DICTIONARY_GET(&timeline->lanes, struct lane, KEY(thread));
		*lane = (struct lane){ thread, .activity = { MAP_OF(struct period), 0 } };
	}
	return lane;
}

/* Returns where the mark is kept, or NULL. */
static struct mark *offer(struct timeline *timeline, int set, struct mark mark)
{
	struct marks *marks = &timeline->marks[set];
	struct mark *items = marks->items ? marks->items : xcalloc(most_marks[set], sizeof(mark));
	size_t at = 0;

	marks->items = items;
	marks->offered++;
	if (marks->count < most_marks[set]) {
		for (at = marks->count++; at && items[(at - 1) / 2].rank > mark.rank;
		     at = (at - 1) / 2)
			items[at] = items[(at - 1) / 2];
	} else if (mark.rank > items->rank) {
		free(items->fields);
		for (size_t child; (child = 2 * at + 1) < marks->count; at = child) {
			child += child + 1 < marks->count &&
				 items[child + 1].rank < items[child].rank;
			if (items[child].rank >= mark.rank)
				break;
			items[at] = items[child];
		}
	} else {
		return NULL;
	}
	items[at] = mark;
	return &items[at];
}

static void describe(struct mark *mark, const struct label *label, struct field_list fields)
{
	struct buffer text = { 0 };

	if (!mark || label->function)
		return;
	fields_add_text(&text, fields);
	if (text.size)
		mark->fields = xformat("%.*s%s",
				       text.size > LONGEST_FIELDS ? LONGEST_FIELDS : (int)text.size,
				       text.data, text.size > LONGEST_FIELDS ? "..." : "");
	free(text.data);
}

static struct mark *offer_span(struct timeline *timeline, struct thread *thread,
			       enum mark_kind kind, int64_t end)
{
	const struct span_state *span = innermost_span(thread);
	uint64_t duration = span_age(span, end);

	return offer(timeline, SPAN_MARKS,
		     (struct mark){ kind == MARK_SPAN ? duration : UINT64_MAX, kind,
				    lane_of(timeline, thread), thread->open.depth - 1, span->begin,
				    duration, .name = span->label->text });
}

static void follow_memory(struct timeline *timeline)
{
	if (timeline->live_bytes != timeline->heaps->live_bytes && timeline->analysis->event_count)
		series_add(&timeline->memory, timeline->analysis, MEMORY_PERIODS,
			   timeline->live_bytes = timeline->heaps->live_bytes);
}

static void take_event(void *state, const struct event *event)
{
	struct timeline *timeline = state;
	struct lane *lane = event->counts ? lane_of(timeline, event->thread) : NULL;
	int set = event->label->call ? LIBC_EVENT_MARKS : OWN_EVENT_MARKS;
	/* Multiples of the golden ratio spread the sample evenly. */
	uint64_t rank = timeline->marks[set].offered * UINT64_C(0x9e3779b97f4a7c15);
	struct mark *mark = NULL;

	if (!lane)
		return;
	lane->events++;
	series_add(&lane->activity, timeline->analysis, ACTIVITY_PERIODS, 0);
	follow_memory(timeline);
	if (event_ends_span(event))
		mark = offer_span(timeline, event->thread, MARK_SPAN, event->time);
	else if (!event->span)
		mark = offer(timeline, set,
			     (struct mark){ rank, MARK_EVENT, lane, event->thread->open.depth,
					    event->time, .name = event->class->name });
	describe(mark, event->label, fields_of_event(event));
}

static void take_unfinished(void *state, struct thread *thread, bool is_last)
{
	const struct span_state *span = innermost_span(thread);

	if (span->counts)
		describe(offer_span(state, thread, MARK_UNFINISHED,
				    is_last ? thread_end_time(thread) : span->begin),
			 span->label, fields_of_span(span));
}

static void take_loss(void *state, struct thread *thread, const struct ctf_item *item)
{
	struct timeline *timeline = state;
	const struct ctf_loss *loss = &item->loss;
	bool is_damage = item->kind != CTF_ITEM_LOSS;
	int64_t time = is_damage ? thread->process->last_time : item->time;
	struct mark *mark;

	if (time < timeline->analysis->begin)
		return;
	mark = offer(timeline, LOSS_MARKS,
		     (struct mark){ is_damage || loss->packets ?
					    UINT64_MAX :
					    loss->discarded + loss->overwritten,
				    MARK_LOSS, lane_of(timeline, thread), .time = time,
				    .name = is_damage ? "Damage" : "Loss" });
	if (mark && !is_damage)
		mark->fields = xformat("%ju events lost, %ju overwritten, %ju packets missing",
				       (uintmax_t)loss->discarded, (uintmax_t)loss->overwritten,
				       (uintmax_t)loss->packets);
}

static void end_process(void *state, struct process *process)
{
	(void)process;
	follow_memory(state);
}

static int classify(const struct event_class *class)
{
	return !event_class_is_journal(class);
}

static void free_timeline(void *state)
{
	struct timeline *timeline = state;

	for (struct marks *marks = timeline->marks; marks < timeline->marks + MARK_SETS; marks++) {
		for (size_t i = 0; i < marks->count; i++)
			free(marks->items[i].fields);
		free(marks->items);
	}
	FOR_EACH_VALUE(struct lane, lane, &timeline->lanes)
		map_free(&lane->activity.periods);
	dictionary_free(&timeline->lanes);
	map_free(&timeline->memory.periods);
}

struct timeline *timeline_add(struct analysis *analysis)
{
	static const struct analyzer analyzer = {
		.size = sizeof(struct timeline),
		.classify = classify,
		.event = take_event,
		.unfinished = take_unfinished,
		.loss = take_loss,
		.process_end = end_process,
		.free = free_timeline,
	};
	const struct heaps *heaps = analysis_add(analysis, &heap_analyzer);
	struct timeline *timeline = analysis_add(analysis, &analyzer);

	if (!timeline->heaps)
		timeline->memory.periods = MAP_OF(struct period);
	timeline->heaps = heaps;
	return timeline;
}
