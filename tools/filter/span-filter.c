#include "tools/filter/span-filter.h"

#include "tools/ctf/model/value-copy.h"

struct filtered_span {
	struct span head;
	struct place place;
	int64_t begin;
	bool is_wanted;
	bool matches; /* its beginning does */
	struct ctf_text procname;
	struct ctf_value fields; /* a copy, in `storage`, if the filter may need it */
	struct buffer storage;
};

static void mark(struct span_filter *spans, struct place place, int64_t time, bool matches)
{
	if (matches && span_filter_covers(spans, time))
		return;
	marks_add(&spans->selected, place);
	spans->extent.begin = time < spans->extent.begin ? time : spans->extent.begin;
	spans->extent.end = time > spans->extent.end ? time : spans->extent.end;
}

/* Returns whether the span is selected. */
static bool close_span(struct span_filter *spans, const struct filtered_span *span, int64_t end,
		       bool matches)
{
	bool is_selected = matches && span->begin <= spans->range.end && end >= spans->range.begin;

	spans->awaited -= span->is_wanted && span->begin <= spans->range.end;
	if (spans->is_marking && is_selected && span->is_wanted)
		mark(spans, span->place, span->begin, span->matches);
	if (spans->marks_overlaps && span->head.is_detached)
		marks_add(&spans->overlapping, span->place);
	return is_selected;
}

static int64_t duration_of(const struct filtered_span *span, int64_t end)
{
	uint64_t ns = end > span->begin ? (uint64_t)end - (uint64_t)span->begin : 0;

	return ns > INT64_MAX ? INT64_MAX : (int64_t)ns;
}

/* It matches if it would whenever it ended, from now on. */
static bool matches_unfinished(const struct span_filter *spans, const struct filtered_span *span,
			       const struct thread_key *thread, int64_t end)
{
	static const struct ctf_stream no_stream;
	const struct ctf_item item = { CTF_ITEM_EVENT, .stream = &no_stream, .pid = thread->pid,
				       .tid = thread->tid, .procname = span->procname };

	return spans->reads_ends &&
	       filter_matches(spans->filter, &item,
			      &(struct filter_span){ span->fields, duration_of(span, end) }) &&
	       filter_matches(spans->filter, &item,
			      &(struct filter_span){ span->fields, INT64_MAX });
}

static void on_abandon(void *user, struct span_stack *stack, void *abandoned, bool is_last)
{
	const struct filtered_span *span = abandoned;
	struct span_filter *spans = user;
	const int64_t *image_end = map_find(&spans->image_ends, thread_key_of(stack)->image);
	int64_t end = is_last && image_end ? *image_end : span->begin;

	if (close_span(spans, span, end,
		       span->matches ||
			       matches_unfinished(spans, span, thread_key_of(stack), end)) &&
	    is_last && span->is_wanted)
		spans->extent.end = INT64_MAX;
}

static void free_span(void *span)
{
	free(((struct filtered_span *)span)->storage.data);
}

void span_filter_start(struct span_filter *spans, const struct filter *filter, bool reads_ends,
		       struct ctf_range range)
{
	*spans = (struct span_filter){
		filter,
		reads_ends,
		range,
		{ sizeof(struct filtered_span), .on_abandon = on_abandon, .free_span = free_span,
		  .user = spans },
		.extent = range,
	};
}

static struct span head_of(const struct filtered_class *class, const struct ctf_item *event)
{
	int function = class->span.function;

	return span_of(&class->span, event,
		       function < 0 ? class->span_name :
				      (const void *)event->fields.items[function].bits);
}

static void keep_beginning(struct span_filter *spans, struct filtered_span *span,
			   const struct ctf_item *event)
{
	span->fields = ctf_value_copy(event->fields, &span->storage);
	if (event->procname.bytes && filter_has_op(spans->filter, LTTCTF_OP_PROCNAME))
		span->procname = (struct ctf_text){ dictionary_intern(&spans->pairer.names,
								      event->procname.bytes,
								      event->procname.length),
						    event->procname.length };
}

static void begin_span(struct span_filter *spans, const struct filtered_class *class,
		       const struct ctf_item *event, bool matches)
{
	const struct span head = head_of(class, event);
	struct span_stack *stack = span_stack_of(&spans->pairer, event);
	struct filtered_span *span = span_begin(&spans->pairer, stack, &head);

	*span = (struct filtered_span){
		.head = head,
		.place = place_of(event),
		.begin = event->time,
		.is_wanted = class->is_wanted,
		.matches = matches,
		.storage = span->storage,
	};
	spans->awaited += class->is_wanted && event->time <= spans->range.end;
	if (!matches && spans->reads_ends)
		keep_beginning(spans, span, event);
	if (head.is_request)
		span_charge_request(&spans->pairer, stack, spans->request_budget,
				    span->storage.capacity);
}

static bool end_span(struct span_filter *spans, const struct filtered_span *span,
		     const struct ctf_item *event, bool matches)
{
	const struct filter_span both = { span->fields, duration_of(span, event->time) };

	return close_span(
		spans, span, event->time,
		matches || span->matches ||
			(spans->reads_ends && filter_matches(spans->filter, event, &both)));
}

static bool end_spans(struct span_filter *spans, const struct filtered_class *class,
		      const struct ctf_item *event, bool matches)
{
	struct span_stack *stack = span_stack_of(&spans->pairer, event);
	const struct filtered_span *span;
	bool is_selected = false;

	if (class->span.role == SPAN_END) {
		const struct span end = head_of(class, event);

		if ((span = span_match(&spans->pairer, stack, &end))) {
			is_selected = end_span(spans, span, event, matches);
			span_pop(stack);
		}
	} else {
		span_mark_unwound(&spans->pairer, stack, &class->span, event);
		for (; (span = span_match_unwound(&spans->pairer, stack)); span_pop(stack))
			is_selected |= end_span(spans, span, event, false);
	}
	if (spans->is_marking && is_selected && class->is_wanted)
		mark(spans, place_of(event), event->time, matches);
	return matches || is_selected;
}

bool span_filter_add(struct span_filter *spans, const struct filtered_class *class,
		     const struct ctf_item *event)
{
	bool matches = class->is_wanted && filter_matches(spans->filter, event, NULL);

	if (class->span.role == SPAN_BEGIN)
		begin_span(spans, class, event, matches);
	else if (class->span.role == SPAN_END || class->span.target >= 0)
		return end_spans(spans, class, event, matches);
	return matches;
}

void span_filter_free(struct span_filter *spans)
{
	span_pairer_free(&spans->pairer);
	map_free(&spans->image_ends);
	marks_free(&spans->selected);
	marks_free(&spans->overlapping);
	*spans = (struct span_filter){ 0 };
}
