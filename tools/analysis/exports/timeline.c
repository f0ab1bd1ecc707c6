#include "tools/analysis/exports/timeline.h"

#include <math.h>
#include <sys/param.h>

#include "tools/analysis/analyzers/counters.h"
#include "tools/analysis/analyzers/history.h"
#include "tools/analysis/analyzers/locks.h"
#include "tools/analysis/analyzers/thread-states.h"

#define MAX_DEPTH 256
#define MAX_PATHS 200000
#define MAX_TURNS_SEARCHED 64

/* Of the processor's events, only the samples are shown. */
enum { MARKED = 1, SAMPLE };

static struct lane *lane_of(struct timeline *timeline, enum lane_kind kind,
			    const struct thread *thread, const struct label *label)
{
	struct lane *lane = DICTIONARY_GET(&timeline->lanes, struct lane, kind, KEY(label),
					   label ? KEY(thread->process) : KEY(thread));

	lane->kind = kind;
	lane->thread = lane->thread ?: thread;
	lane->label = label;
	return lane;
}

static struct lane *thread_lane(struct timeline *timeline, struct thread *thread)
{
	if (!thread->slots[THREAD_TRACK])
		thread->slots[THREAD_TRACK] = lane_of(timeline, LANE_THREAD, thread, NULL);
	return thread->slots[THREAD_TRACK];
}

char *lane_name(const struct analysis *analysis, const struct lane *lane)
{
	struct buffer name = { 0 };

	if (lane->kind == LANE_HEAP)
		return xstrdup("heap");
	if (lane->label)
		return xformat("%s [%jd]", lane->label->text, (intmax_t)lane->thread->process->pid);
	cell_add_text(&name, analysis, CELL_THREAD, (union cell){ .thread = lane->thread }, 0);
	buffer_add_byte(&name, '\0');
	return name.data;
}

static void add_mark(struct timeline *timeline, struct mark *mark, const struct field_list *fields)
{
	struct lane *lane = mark->type.lane;

	lane->marks++;
	lane->rows = MAX(lane->rows, mark->type.row + 1);
	timeline->undescribed = fields;
	timeline->sink(timeline, mark);
}

void timeline_describe(struct timeline *timeline, struct mark *mark, size_t max_length)
{
	struct buffer *text = &timeline->text;

	if (!timeline->undescribed)
		return;
	text->size = 0;
	fields_add_text(text, *timeline->undescribed);
	if (text->size > max_length) {
		text->size = max_length;
		buffer_add_text(text, "...");
	}
	buffer_add_byte(text, '\0');
	mark->fields = text->data;
}

static void add_level(struct timeline *timeline, struct lane *lane, double level)
{
	add_mark(timeline,
		 &(struct mark){ { lane, .kind = MARK_LEVEL },
				 timeline->analysis->last_time,
				 .level = level },
		 NULL);
}

static void sample_memory(struct timeline *timeline)
{
	if (timeline->live_bytes != timeline->heaps->live_bytes && timeline->analysis->event_count)
		add_level(timeline, lane_of(timeline, LANE_HEAP, NULL, NULL),
			  (double)(timeline->live_bytes = timeline->heaps->live_bytes));
}

static const struct span_path *path_of(struct timeline *timeline, const struct span_path *parent,
				       const struct label *label)
{
	struct span_path *path;

	if (timeline->paths.count >= MAX_PATHS)
		return DICTIONARY_FIND(&timeline->paths, KEY(parent), KEY(label));
	path = DICTIONARY_GET(&timeline->paths, struct span_path, KEY(parent), KEY(label));
	*path = (struct span_path){ parent, label->text };
	return path;
}

/* A request's slot has the first row that was free, and any other span's has its path. */
static void begin_span(struct timeline *timeline, struct span_state *span)
{
	const struct span_state *open = span->thread->open.spans;
	const struct span_path *parent;

	if (span->head.is_request && span->is_counted) {
		struct lane *lane = lane_of(timeline, LANE_REQUESTS, span->thread, span->label);
		uintptr_t row = __builtin_ctzll(~lane->busy_rows | UINT64_C(1) << 63);

		lane->busy_rows |= UINT64_C(1) << row;
		span->slots[SPAN_TRACK] = (void *)row;
	} else if (!span->head.is_request && span->depth < MAX_DEPTH) {
		parent = span > open ? span[-1].slots[SPAN_TRACK] : NULL;
		span->slots[SPAN_TRACK] = span->is_counted ?
						  (void *)path_of(timeline, parent, span->label) :
						  (void *)parent;
	}
}

static void find_holder(struct timeline *timeline, struct mark *mark)
{
	const struct track *turns =
		DICTIONARY_FIND(&timeline->histories->turns, KEY(mark->type.lock));
	const struct hold *hold = TAILQ_FIRST(&mark->type.lock->holds);
	int64_t longest = 0;

	if (mark->type.kind == MARK_UNFINISHED && hold)
		mark->type.holder = thread_lane(timeline, hold->user->thread);
	for (size_t i = 1; turns && i <= MIN(turns->count, MAX_TURNS_SEARCHED); i++) {
		const struct segment *turn = &turns->items[turns->count - i];
		int64_t begin = MAX(turn->begin, mark->time);

		if (turn->end <= mark->time)
			break;
		if (turn->end - begin > longest && turn->other->thread) {
			longest = turn->end - begin;
			mark->type.holder = thread_lane(timeline, turn->other->thread);
			mark->held_after = begin - mark->time;
		}
	}
}

/* `event` is the span's end, or NULL if it has none. */
static void add_span(struct timeline *timeline, const struct span_state *span,
		     const struct event *event, int64_t end)
{
	struct field_list fields = event ? fields_of_event(event) : fields_of_span(span);
	struct mark mark = {
		{ .name = span->label->text,
		  .stack = span->stack,
		  .lock = span->slots[SPAN_LOCK],
		  .kind = event ? MARK_SPAN : MARK_UNFINISHED },
		span->begin,
		span_elapsed(span, end),
		.request = span->request,
	};

	if (span->head.is_request) {
		mark.type.lane = lane_of(timeline, LANE_REQUESTS, span->thread, span->label);
		mark.type.lane->busy_rows &= ~(UINT64_C(1) << (uintptr_t)span->slots[SPAN_TRACK]);
		mark.type.row = (uintptr_t)span->slots[SPAN_TRACK] + 1;
	} else {
		mark.type.lane = thread_lane(timeline, span->thread);
		mark.type.row = MIN(span->depth + 1, MAX_DEPTH);
		mark.type.path = span->is_counted ? span->slots[SPAN_TRACK] : NULL;
	}
	if (mark.type.lock && !mark.type.lock->is_signal) {
		bool has_waited = !event || event_number(event, FIELD_WAITED);

		if (has_waited || event->class->lttng)
			find_holder(timeline, &mark);
		mark.type.is_lock_wait = has_waited || mark.type.holder;
	}
	add_mark(timeline, &mark, span->label->function ? NULL : &fields);
}

static void add_event(struct timeline *timeline, const struct event *event)
{
	bool is_sample = event->operation == SAMPLE;
	struct field_list fields = fields_of_event(event);
	struct mark mark = {
		{ thread_lane(timeline, event->thread), event->class->name, event_stack(event),
		  .row = is_sample ? 0 : MIN(event->thread->open.depth + 1, MAX_DEPTH),
		  .kind = is_sample ? MARK_SAMPLE : MARK_EVENT },
		.time = event->time,
	};

	add_mark(timeline, &mark, event->label->function ? NULL : &fields);
}

static void on_event(void *state, const struct event *event)
{
	struct timeline *timeline = state;

	if (event->span && !event_ends_span(event))
		begin_span(timeline, event->span);
	if (!event->is_counted)
		return;
	sample_memory(timeline);
	if (event->class->span.is_counter && isfinite(counter_value(event)))
		add_level(timeline, lane_of(timeline, LANE_COUNTER, event->thread, event->label),
			  counter_value(event));
	else if (event_ends_span(event))
		add_span(timeline, event->span, event, event->time);
	else if (!event->span)
		add_event(timeline, event);
}

static void on_unfinished(void *state, struct thread *thread, bool is_last)
{
	const struct span_state *span = innermost_span(thread);

	if (span->is_counted)
		add_span(state, span, NULL, is_last ? span_final_time(span) : span->begin);
}

static void on_loss(void *state, struct thread *thread, const struct ctf_item *item)
{
	struct timeline *timeline = state;
	const struct ctf_loss *loss = &item->loss;
	bool is_damage = item->kind != CTF_ITEM_LOSS;
	int64_t time = is_damage ? thread->process->last_time : item->time;
	uint64_t events = loss->discarded + loss->overwritten;
	char *text;

	if (time < timeline->analysis->begin)
		return;
	text = is_damage ? NULL :
			   xformat("%ju events lost, %ju overwritten, %ju packets missing",
				   (uintmax_t)loss->discarded, (uintmax_t)loss->overwritten,
				   (uintmax_t)loss->packets);
	add_mark(timeline,
		 &(struct mark){ { thread_lane(timeline, thread), is_damage ? "Damage" : "Loss",
				   .kind = MARK_LOSS },
				 time,
				 .level = is_damage || loss->packets ? 1e18 : (double)events,
				 .fields = text },
		 NULL);
	free(text);
}

static void end_period(struct timeline *timeline, struct lane *lane)
{
	const struct thread_period *period = &lane->period;
	const struct thread_wait *wait = period->wait;
	struct buffer *text = &timeline->text;
	struct mark mark = { { lane, thread_state_name(period->state), .kind = MARK_STATE },
			     period->begin,
			     .duration = period->end - period->begin };

	if (!period->thread)
		return;
	text->size = 0;
	if (wait) {
		struct thread *owner = thread_wait_owner(period->thread, wait);

		thread_wait_add_text(text, period->thread, wait);
		mark.type.stack = wait->stack;
		mark.type.holder = owner ? thread_lane(timeline, owner) : NULL;
	}
	if (period->is_approximate || period->is_wait_estimated)
		buffer_add_text(text, wait ? " (approximate)" : "(approximate)");
	buffer_add_byte(text, '\0');
	mark.fields = text->data;
	add_mark(timeline, &mark, NULL);
	lane->period.thread = NULL;
}

static void on_period(void *context, const struct thread_period *period)
{
	struct timeline *timeline = context;
	struct lane *lane;

	if (!thread_states_of(timeline->histories->states, period->thread)->is_selected)
		return;
	lane = thread_lane(timeline, period->thread);
	if (lane->period.thread && lane->period.end == period->begin &&
	    lane->period.state == period->state && lane->period.wait == period->wait) {
		lane->period.end = period->end;
		return;
	}
	end_period(timeline, lane);
	lane->period = *period;
}

static void end_process(void *state, struct process *process)
{
	struct thread **thread;

	sample_memory(state);
	MAP_FOR_EACH(thread, &process->threads) {
		if ((*thread)->slots[THREAD_TRACK])
			end_period(state, (*thread)->slots[THREAD_TRACK]);
	}
}

static int classify(const struct event_class *class)
{
	if (event_class_is_journal(class) || event_class_is_thread_state(class))
		return 0;
	if (strcmp(class->group, "@cpu") != 0)
		return MARKED;
	return strcmp(class->name, "cpu:sample") == 0 ? SAMPLE : 0;
}

static void start(void *state)
{
	struct timeline *timeline = state;

	timeline->heaps = analysis_add(timeline->analysis, &heap_analyzer);
	timeline->histories = histories_add(timeline->analysis);
	thread_states_listen(timeline->histories->states, on_period, timeline);
}

static void free_timeline(void *state)
{
	struct timeline *timeline = state;

	dictionary_free(&timeline->lanes);
	dictionary_free(&timeline->paths);
	free(timeline->text.data);
}

struct timeline *timeline_add(struct analysis *analysis)
{
	static const struct analyzer analyzer = {
		.size = sizeof(struct timeline),
		.classify = classify,
		.event = on_event,
		.start = start,
		.unfinished = on_unfinished,
		.loss = on_loss,
		.process_end = end_process,
		.free = free_timeline,
		.follows_spans_to_end = true,
	};

	return analysis_add(analysis, &analyzer);
}
