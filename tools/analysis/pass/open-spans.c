#include "tools/analysis/pass/open-spans.h"

/* Beginnings that never end must not pile up, nor make each stray end search far. */
#define DEEPEST 65536
#define FARTHEST_MATCH 1024

static size_t padded(size_t size)
{
	return (size + sizeof(uint64_t)) & ~(sizeof(uint64_t) - 1);
}

static size_t item_count(const struct ctf_value *value)
{
	const struct ctf_type *type = value->type;

	if (type->kind == CTF_VARIANT)
		return 1;
	if (type->kind == CTF_STRUCT || (type->kind == CTF_ARRAY && !ctf_array_is_packed(type)))
		return value->count;
	return 0;
}

/* -1 if the value has no bytes outside itself. */
static ssize_t byte_count(const struct ctf_value *value)
{
	const struct ctf_type *type = value->type;

	if (type->kind == CTF_STRING)
		return value->count;
	if (type->kind == CTF_ARRAY && ctf_array_is_packed(type))
		return value->count * ctf_number_size(type->array.element) / 8;
	if (ctf_number_size(type) > 64)
		return (value->count % 8 + ctf_number_size(type) + 7) / 8;
	return -1;
}

static size_t size_of_copy(const struct ctf_value *value)
{
	size_t count = item_count(value);
	size_t size = count * sizeof(*value);

	for (size_t i = 0; i < count; i++)
		size += size_of_copy(&value->items[i]);
	return byte_count(value) < 0 ? size : padded(byte_count(value));
}

/* Points the value at copies of its parts, and returns the end of those. */
static char *detach(struct ctf_value *value, char *to)
{
	struct ctf_value *items = (void *)to;
	size_t count = item_count(value);
	ssize_t size = byte_count(value);

	if (size >= 0) {
		value->bytes = memcpy(to, value->bytes, size);
		to[size] = '\0';
		return to + padded(size);
	}
	if (count)
		value->items = memcpy(items, value->items, count * sizeof(*value));
	to += count * sizeof(*value);
	for (size_t i = 0; i < count; i++)
		to = detach(&items[i], to);
	return to;
}

struct span_state *open_spans_begin(struct analysis *analysis, const struct event *event)
{
	struct thread *thread = event->thread;
	struct span_state *span;

	if (thread->depth == DEEPEST)
		open_spans_abandon(analysis, thread, DEEPEST / 2, false);
	if (thread->depth == thread->capacity)
		thread->spans =
			xgrow(thread->spans, &thread->capacity, thread->depth + 1, sizeof(*span));
	span = &thread->spans[thread->depth++];
	*span = (struct span_state){
		.label = event->label,
		.class = event->class,
		.stack = event_stack(event),
		.begin = event->time,
		.counts = event->counts,
		.fields = event->item->fields,
		.storage = span->storage,
	};
	if (span->fields.type)
		detach(&span->fields, buffer_reserve(&span->storage, size_of_copy(&span->fields)));
	return span;
}

struct span_state *open_spans_match(struct analysis *analysis, const struct event *event)
{
	struct thread *thread = event->thread;

	for (size_t i = thread->depth; i-- && thread->depth - i <= FARTHEST_MATCH;) {
		if (thread->spans[i].label == event->label) {
			open_spans_abandon(analysis, thread, i + 1, false);
			return &thread->spans[i];
		}
	}
	return NULL;
}

void open_spans_end(const struct event *event)
{
	if (--event->thread->depth)
		event->span[-1].inner_ns += span_age(event->span, event->time);
}

void open_spans_abandon(struct analysis *analysis, struct thread *thread, size_t kept, bool is_last)
{
	for (; thread->depth > kept; thread->depth--) {
		struct span_state *span = innermost_span(thread);

		for (size_t i = 0; i < analysis->analyzer_count; i++) {
			if (span->class->operations[i] && analysis->analyzers[i]->unfinished)
				analysis->analyzers[i]->unfinished(analysis->states[i], thread,
								   span->class->operations[i],
								   is_last);
		}
		/* One that was open to the last took at least that long, and any other as long as
		 * its parts. */
		if (thread->depth > 1)
			span[-1].inner_ns +=
				is_last ? span_age(span, thread_end_time(thread)) : span->inner_ns;
	}
}

void open_spans_free(struct thread *thread)
{
	for (size_t i = 0; i < thread->capacity; i++)
		free(thread->spans[i].storage.data);
	free(thread->spans);
	thread->spans = NULL;
	thread->capacity = 0;
}
