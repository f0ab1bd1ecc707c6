#include "tools/analysis/analyzers/slowest.h"

#include <sys/param.h>

#include "tools/analysis/pass/fields.h"

/* The steps that a thread's summary may take for each of its own segments. */
#define STEPS_FOR_SEGMENT 8
/* A shorter stall from before the first call may be waits that nothing saw yet. */
#define SHORTEST_EARLY_STALL_NS 250000000
/* An attach goes on for a while after its event. */
#define REST_OF_ATTACH_NS 50000000
/* A process that was watched for longer before an attach was not watched for the sake of that. */
#define LONGEST_SETUP_NS INT64_C(10000000000)

static int classify(const struct event_class *class)
{
	return class->role == SPAN_END && !class->span.is_outside ? SPAN_END : SPAN_BEGIN;
}

static void free_subject(struct subject *subject)
{
	free(subject->fields_text);
	free(subject->fields_json);
	free(subject->tree.causes);
	free(subject->stages.track.items);
}

/* Returns the ranking's copy, or NULL if it is not among the slowest. */
static struct subject *rank(struct slowest *slowest, struct ranking *ranking,
			    struct subject subject)
{
	const struct analysis *analysis = slowest->analysis;
	size_t limit = MIN(analysis->top ?: MAX_SLOWEST, MAX_SLOWEST);
	size_t at = ranking->count;

	subject.began_earlier |= subject.begin < analysis->begin;
	subject.begin = MAX(subject.begin, analysis->begin);
	if (subject.end <= subject.begin)
		return NULL;
	ranking->seen++;
	while (at && ranking->items[at - 1].end - ranking->items[at - 1].begin <
			     subject.end - subject.begin)
		at--;
	if (at >= limit)
		return NULL;
	if (!ranking->items)
		ranking->items = xcalloc(MAX_SLOWEST, sizeof(subject));
	if (ranking->count >= limit)
		free_subject(&ranking->items[--ranking->count]);
	memmove(&ranking->items[at + 1], &ranking->items[at],
		(ranking->count++ - at) * sizeof(subject));
	ranking->items[at] = subject;
	return &ranking->items[at];
}

static char *describe(struct field_list fields, void (*add)(struct buffer *, struct field_list))
{
	struct buffer text = { 0 };

	add(&text, fields);
	buffer_add_byte(&text, '\0');
	return text.data;
}

static void describe_fields(struct subject *subject, struct field_list fields)
{
	subject->fields_text = describe(fields, fields_add_text);
	subject->fields_json = describe(fields, fields_add_json);
}

/* `event` is the span's end, or NULL if it has none. Returns what rank() does. */
static struct subject *rank_span(struct slowest *slowest, const struct span_state *span,
				 const struct event *event, int64_t end)
{
	const struct selection *selection = slowest->analysis->selection;
	const struct activity *call = span->slots[SPAN_ACTIVITY];
	struct field_list fields = { 0 };
	struct subject *subject;

	if (span->label->call &&
	    ((!selection->patterns.count && !selection->filter.count) || span_never_ends(span) ||
	     (span->is_repeat && !selection->patterns.count) ||
	     (call && call->idleness == IDLE && !selection->patterns.count)))
		return NULL;
	subject =
		rank(slowest, &slowest->rankings[span->label->call ? RANKING_CALLS : RANKING_SPANS],
		     (struct subject){ SUBJECT_SPAN, history_of(slowest->histories, span->thread),
				       span->begin, end, span->label->text, span->stack,
				       .is_finished = event != NULL,
				       .has_overlapped = span->head.is_detached });
	if (!subject)
		return NULL;
	if (!span->label->function)
		fields = event ? fields_of_event(event) : fields_of_span(span);
	describe_fields(subject, fields);
	return subject;
}

/* Takes the request's stages whether or not it `counts`. */
static void rank_request(struct slowest *slowest, const struct span_state *span,
			 const struct event *event, int64_t end, bool counts)
{
	struct stages stages = stages_take(&slowest->stages, span);
	struct subject *subject = counts ? rank_span(slowest, span, event, end) : NULL;

	if (!subject) {
		free(stages.track.items);
		return;
	}
	stages_add_open(&stages, slowest->histories, span, end);
	subject->stages = stages;
	subject->is_request = true;
	subject->crosses_gap = span->head.crosses_gap;
	subject->ender = event ? history_of(slowest->histories, event->thread) : NULL;
	/* With no stages, one that stays on its thread is explained as any other span is. */
	subject->has_overlapped = !stages.track.count && subject->ender == subject->history;
}

static void close_span(struct slowest *slowest, const struct span_state *span,
		       const struct event *event, int64_t end, bool counts)
{
	if (span->head.is_request)
		rank_request(slowest, span, event, end, counts);
	else if (counts)
		rank_span(slowest, span, event, end);
}

/* Its beginning was overwritten or is in an earlier chunk, which is likeliest for the slowest. */
static void rank_span_end(struct slowest *slowest, const struct event *event)
{
	struct history *history = history_of(slowest->histories, event->thread);
	const struct span end = span_of(&event->class->span, event->item, event->label);
	struct subject *subject;

	/* The gaps of this thread say nothing of a span that another began. */
	if (end.is_request ||
	    (end.id && !end.is_function && (int64_t)(end.id >> 32) != event->thread->tid))
		return;
	if (event->label->call ||
	    (!history->whole_since && !analysis_lacks_first_chunk(slowest->analysis)))
		return;
	subject = rank(slowest, &slowest->rankings[RANKING_SPANS],
		       (struct subject){ SUBJECT_SPAN, history,
					 MAX(history->begin, history->whole_since), event->time,
					 event->label->text, .is_finished = true,
					 .began_earlier = true });
	if (subject)
		describe_fields(subject, event->label->function ? (struct field_list){ 0 } :
								  fields_of_event(event));
}

static void rank_reply(void *state, const struct answered_request *request)
{
	struct slowest *slowest = state;
	int64_t begin = MAX(request->begin, slowest->analysis->begin);

	if (request->reply->is_selected)
		rank(slowest, &slowest->rankings[RANKING_REPLIES],
		     (struct subject){ SUBJECT_REPLY, request->client, request->begin, request->end,
				       request->activity->target, request->activity->stack,
				       .wait = { begin, MAX(begin, request->arrival),
						 request->activity, request->server },
				       .is_finished = request->reply->is_answered });
}

static void rank_stall(struct slowest *slowest, struct history *history, int64_t begin, int64_t end,
		       bool is_finished)
{
	if (history->thread->process->is_attached && begin < history->process->first_call_time &&
	    end - begin < SHORTEST_EARLY_STALL_NS)
		return;
	if (history->is_selected && !slowest->analysis->selection->patterns.count)
		rank(slowest,
		     &slowest->rankings[history->process->is_server ? RANKING_SERVER_STALLS :
								      RANKING_OTHER_STALLS],
		     (struct subject){ SUBJECT_STALL, history, begin, end,
				       .is_finished = is_finished,
				       .began_earlier = begin == history->begin });
}

/* The probe starts first, and so sees lttctf stop the process and load the shim into it. */
static void leave_out_attach(struct history *history)
{
	const struct process_history *process = history->process;
	int64_t end = process->attach_time + REST_OF_ATTACH_NS;
	struct track_reader states = track_read(&process->main.tracks[TRACK_STATES], end);

	if (!process->attach_time || process->attach_time - history->begin > LONGEST_SETUP_NS)
		return;
	/* On a busy machine, lttctf may be late in letting it go. */
	if (states.left && states.items[states.left - 1].activity->type == DOING_STOPPED)
		end = MIN(states.items[states.left - 1].end, end + 10 * REST_OF_ATTACH_NS);
	history->begin = MAX(history->begin, MIN(end, process->first_call_time ?: end));
}

/* Ranks the stalls that have ended by then, and notes where the one that goes on began. */
static void find_stalls(struct slowest *slowest, struct history *history, int64_t end)
{
	struct piece_reader reader;
	int64_t carried = history->stall_begin;
	int64_t stall_end = 0;
	uint64_t sleep_ns = 0;
	struct piece piece;

	if (history->searched_until == INT64_MIN)
		leave_out_attach(history);
	reader = pieces_read(slowest->histories, history,
			     MAX(history->begin, history->searched_until), end);
	/* It may have been in a stall when it was first seen. */
	if (history->searched_until == INT64_MIN && history->has_states &&
	    history->thread->process->is_attached)
		carried = history->begin;
	while (pieces_next(&reader, &piece)) {
		if (!piece.ends_stall) {
			sleep_ns += piece.activity->idleness ? piece.end - piece.begin : 0;
			continue;
		}
		if (stall_end) {
			rank_stall(slowest, history, piece.end, stall_end, true);
		} else {
			history->stall_begin = piece.end;
			history->stall_sleep_ns = sleep_ns;
		}
		stall_end = piece.begin;
	}
	if (!stall_end) {
		history->stall_begin = carried;
		history->stall_sleep_ns += sleep_ns;
	} else if (carried) {
		rank_stall(slowest, history, carried, stall_end, true);
	}
	history->searched_until = MAX(history->searched_until, end);
}

void slowest_explain(struct slowest *slowest, struct subject *subject)
{
	struct cause_builder builder = { slowest->histories, .allowance = FULL_ALLOWANCE };

	if (subject->tree.count)
		return;
	causes_add_wait(&builder, subject->history, subject->wait);
	if (subject->is_request && !subject->has_overlapped)
		stages_explain(&subject->stages, &builder, subject->begin, subject->end,
			       subject->ender);
	else
		causes_add(&builder, subject->history,
			   subject->type == SUBJECT_REPLY ? subject->wait.end : subject->begin,
			   subject->end);
	subject->tree = causes_finish(&builder);
}

static size_t segments_before(const struct history *history, int64_t time)
{
	size_t count = 0;

	for (int i = 0; i < TRACKS; i++)
		count += track_read(&history->tracks[i], time).left;
	return count;
}

static int compare_times(const void *one, const void *other)
{
	return (*(const int64_t *)one > *(const int64_t *)other) -
	       (*(const int64_t *)one < *(const int64_t *)other);
}

/* A summary is divided where something began that may yet need its exact causes. */
static struct summary *summarize(struct slowest *slowest, const struct history *history,
				 int64_t end, uint64_t allowance)
{
	struct cause_builder builder = { slowest->histories, .allowance = allowance };
	const struct segment *call = track_last(&history->tracks[TRACK_CALLS]);
	const struct span_state *spans = history->thread->open.spans;
	int64_t marks[MAX_MARKS + 2] = { history->summarized_until, history->stall_begin };
	size_t count = 2;

	/* Only its end will tell whom it waits for. */
	if (call && call->end == INT64_MAX && call->activity->type != DOING_LOCK)
		end = MIN(end, call->begin);
	if (end <= history->summarized_until)
		return NULL;
	for (size_t i = 0; i < history->thread->open.depth && count < ARRAY_SIZE(marks); i++)
		marks[count++] = spans[i].begin;
	qsort(marks, count, sizeof(*marks), compare_times);
	return summaries_make(&builder, history, marks, count, end);
}

struct shortening {
	struct history *history;
	struct summary *summaries;
};

/* The critical path among a parent's children is known only at the end, so it keeps its tracks. */
static bool keeps_tracks(const struct history *history, size_t segments, size_t *room)
{
	if ((!history->has_joined &&
	     (!history->process->has_children || history->process->is_server)) ||
	    history->has_waited_for_lock || segments > *room)
		return false;
	*room -= segments;
	return true;
}

static void summarize_all(struct slowest *slowest, int64_t time)
{
	struct shortening *shortenings = NULL;
	size_t room = HISTORY_LIMIT;
	size_t count = 0, capacity = 0;

	FOR_EACH_HISTORY(history, slowest->histories)
	{
		size_t segments = segments_before(history, time);

		if (!segments || keeps_tracks(history, segments, &room))
			continue;
		shortenings = xgrow(shortenings, &capacity, count + 1, sizeof(*shortenings));
		shortenings[count++].history = history;
	}
	for (size_t i = 0; i < count; i++) {
		const struct history *history = shortenings[i].history;

		shortenings[i].summaries =
			summarize(slowest, history, MIN(time, history_last_seen(history)),
				  FULL_ALLOWANCE / count +
					  STEPS_FOR_SEGMENT * segments_before(history, time));
	}
	for (size_t i = 0; i < count; i++) {
		if (shortenings[i].summaries)
			summaries_replace(shortenings[i].history, shortenings[i].summaries);
		for (int track = 0; track < TRACKS; track++)
			track_trim(&shortenings[i].history->tracks[track], time);
	}
	free(shortenings);
}

/* Each round replaces what came before the last one, so recent waits can be followed exactly. */
static void shorten_histories(struct slowest *slowest, int64_t now)
{
	struct histories *histories = slowest->histories;
	int64_t time = slowest->last_round;

	slowest->last_round = now;
	if (time) {
		histories_flush(histories, now);
		FOR_EACH_HISTORY(history, histories)
		{
			if (history->thread)
				find_stalls(slowest, history,
					    MIN(time, history_last_seen(history)));
		}
		for (struct ranking *at = slowest->rankings; at < slowest->rankings + RANKINGS;
		     at++) {
			for (size_t i = 0; i < at->count; i++) {
				if (at->items[i].begin < time)
					slowest_explain(slowest, &at->items[i]);
			}
		}
		summarize_all(slowest, time);
		FOR_EACH_VALUE(struct track, turns, &histories->turns)
			track_trim(turns, time);
		map_free(&histories->channels);
	}
	histories->added = 0;
}

static void on_event(void *state, const struct event *event)
{
	struct slowest *slowest = state;

	if (event_ends_span(event) && event->span->class->span.is_stage)
		stages_add(&slowest->stages, slowest->histories, event->span, event->time);
	if (event->operation == SPAN_END && event->span)
		close_span(slowest, event->span, event, event->time, event->is_counted);
	else if (event->operation == SPAN_END && event->is_counted)
		rank_span_end(slowest, event);
	if (slowest->histories->added > HISTORY_LIMIT)
		shorten_histories(slowest, event->time);
}

static void on_unfinished(void *state, struct thread *thread, bool is_last)
{
	const struct span_state *span = innermost_span(thread);
	struct slowest *slowest = state;

	if (is_last && span->class->span.is_stage)
		stages_add(&slowest->stages, slowest->histories, span, span_end_time(span));
	close_span(slowest, span, NULL, span_end_time(span),
		   is_last && span->is_counted && !span->head.is_outside);
	slowest->reused_keys += span->is_counted && span->head.is_replaced;
}

void slowest_finish(struct slowest *slowest)
{
	if (slowest->is_finished)
		return;
	slowest->is_finished = true;
	replies_finish(slowest->histories->targets);
	FOR_EACH_HISTORY(history, slowest->histories)
	{
		int64_t end = history_last_seen(history);

		if (!history->thread || end == INT64_MAX)
			continue;
		find_stalls(slowest, history, end);
		/* What a program does before it exits is no request. */
		if (history->has_exited && history == &history->process->main &&
		    !history->process->is_server)
			continue;
		/* A timer's thread may never wait for work, and neither may one that only computes.
		 */
		if (history->stall_begin > history->begin &&
		    (int64_t)history->stall_sleep_ns < (end - history->stall_begin) / 2)
			rank_stall(slowest, history, history->stall_begin, end,
				   history->has_exited);
	}
}

static void start(void *state)
{
	struct slowest *slowest = state;

	slowest->histories = histories_add(slowest->analysis);
	slowest->stages = MAP_OF(struct stages);
	slowest->histories->on_reply = rank_reply;
	slowest->histories->context = slowest;
}

static void free_slowest(void *state)
{
	struct slowest *slowest = state;
	struct stages *stages;

	MAP_FOR_EACH(stages, &slowest->stages)
		free(stages->track.items);
	map_free(&slowest->stages);
	for (struct ranking *at = slowest->rankings; at < slowest->rankings + RANKINGS; at++) {
		for (size_t i = 0; i < at->count; i++)
			free_subject(&at->items[i]);
		free(at->items);
	}
	FOR_EACH_HISTORY(history, slowest->histories)
	summaries_replace(history, NULL);
}

const struct analyzer slowest_analyzer = {
	.size = sizeof(struct slowest),
	.classify = classify,
	.event = on_event,
	.start = start,
	.unfinished = on_unfinished,
	.free = free_slowest,
};
