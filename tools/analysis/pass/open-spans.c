#include "tools/analysis/pass/open-spans.h"

#include "tools/analysis/pass/system-calls.h"
#include "tools/ctf/model/value-copy.h"

/* gcc would clear a span with `rep stos`, which is slow to start. It cannot know that this is 0. */
static __attribute__((used)) struct span_state blank_span;

static uint64_t request_of(struct analysis *analysis, const struct span_state *span)
{
	const struct open_request *open;

	if (span->head.is_request)
		return ++analysis->request_count;
	open = span_find_request(&analysis->pairer, &span->thread->open, span_key(span));
	return open ? ((const struct span_state *)open->span)->request : 0;
}

struct span_state *open_spans_begin(struct analysis *analysis, const struct event *event,
				    bool is_selected)
{
	const struct span head = span_of(&event->class->span, event->item, event->label);
	struct span_state *span = span_begin(&analysis->pairer, &event->thread->open, &head);
	struct buffer storage = span->storage;

	*span = blank_span;
	span->head = head;
	span->class = event->class;
	span->thread = event->thread;
	span->depth = head.is_request ? 0 : event->thread->open.depth - 1;
	span->stack = event_stack(event);
	span->begin = event->time;
	span->is_counted = is_selected;
	span->storage = storage;
	span->fields = ctf_value_copy(event->item->fields, &span->storage);
	if (head.is_request || event->class->span.is_stage)
		span->request = request_of(analysis, span);
	if (head.is_request)
		span_charge_request(&analysis->pairer, &event->thread->open,
				    analysis->selection->request_budget, span->storage.capacity);
	return span;
}

/* It takes two changes to hide one request's end and the next one's beginning. */
void open_spans_note_rule_changes(const struct analysis *analysis, const struct event *end)
{
	const struct ctf_recording *recording =
		analysis->is_live ? NULL :
				    analysis->facts.traces[end->item->trace->index].recording;
	size_t changes = 0;

	for (size_t i = 1; recording && i < recording->period_count; i++)
		changes += recording->periods[i]->begin > end->span->begin &&
			   recording->periods[i]->begin <= end->time;
	end->span->head.crosses_gap |= changes > 1;
}

/* Time off the processor is still a call's own: it is what the call waited. */
static uint64_t time_inside(const struct span_state *span, int64_t end)
{
	return span->head.is_outside ? span->inner_ns : span_elapsed(span, end);
}

static void return_time_to_call(struct span_state *span, int64_t end)
{
	struct span_state *outer = span->is_part_of_outer ? span_outer_call(span) : NULL;

	if (outer && !span->head.is_outside && !span->head.is_detached)
		outer->repeated_ns += span_self_time(span, end);
}

void open_spans_end(const struct event *event)
{
	return_time_to_call(event->span, event->time);
	span_pop(&event->thread->open);
	if (event->thread->open.depth && !event->span->head.is_detached)
		event->span[-1].inner_ns += time_inside(event->span, event->time);
}

void open_spans_cut_at_range_end(struct analysis *analysis, struct thread *thread)
{
	const struct span_state *span = innermost_span(thread);

	thread->process->end_time = analysis->end;
	for (size_t i = 0; span->begin <= analysis->end && i < analysis->analyzer_count; i++) {
		const struct analyzer *analyzer = analysis->analyzers[i];

		if (span->class->operations[i] && analyzer->unfinished &&
		    !analyzer->follows_spans_to_end)
			analyzer->unfinished(analysis->states[i], thread, true);
	}
}

static void on_abandon(void *user, struct span_stack *stack, void *abandoned, bool is_last)
{
	struct thread *thread = (struct thread *)stack;
	struct span_state *span = abandoned;
	struct analysis *analysis = user;

	for (size_t i = 0; i < analysis->analyzer_count; i++) {
		const struct analyzer *analyzer = analysis->analyzers[i];

		if (span->class->operations[i] && analyzer->unfinished &&
		    (analyzer->follows_spans_to_end || !analysis->is_past_end))
			analyzer->unfinished(analysis->states[i], thread, is_last);
	}
	if (analysis->is_past_end)
		open_spans_cut_at_range_end(analysis, thread);
	/* The probe reads the clock apart from the program, so an end may come a little late. */
	if (span->is_part_of_outer)
		thread->late_repeat = span->label;
	if (is_last)
		return_time_to_call(span, thread_final_time(thread));
	/* If its end is missing, it is known only to have lasted as long as the spans inside it. */
	if (stack->depth > 1 && !span->head.is_detached)
		span[-1].inner_ns +=
			is_last ? time_inside(span, thread_final_time(thread)) : span->inner_ns;
}

static void on_detach(void *span, void *outer)
{
	((struct span_state *)outer)->inner_ns += ((struct span_state *)span)->inner_ns;
}

static void free_span(void *span)
{
	free(((struct span_state *)span)->storage.data);
}

struct span_pairer open_spans_pairer(struct analysis *analysis)
{
	return (struct span_pairer){
		sizeof(struct span_state), sizeof(struct thread), on_abandon, on_detach, free_span,
		.user = analysis
	};
}
