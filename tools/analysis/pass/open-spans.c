#include "tools/analysis/pass/open-spans.h"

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
static char *copy_parts(struct ctf_value *value, char *to)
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
		to = copy_parts(&items[i], to);
	return to;
}

struct span_state *open_spans_begin(struct analysis *analysis, const struct event *event)
{
	struct span_state *span = span_begin(&analysis->pairer, &event->thread->open);

	*span = (struct span_state){
		.label = event->label,
		.class = event->class,
		.stack = event_stack(event),
		.begin = event->time,
		.is_counted = event->is_counted,
		.fields = event->item->fields,
		.storage = span->storage,
	};
	if (span->fields.type)
		copy_parts(&span->fields,
			   buffer_reserve(&span->storage, size_of_copy(&span->fields)));
	return span;
}

void open_spans_end(const struct event *event)
{
	span_pop(&event->thread->open);
	if (event->thread->open.depth)
		event->span[-1].inner_ns += span_elapsed(event->span, event->time);
}

void open_spans_on_abandon(void *user, struct span_stack *stack, void *abandoned, bool is_last)
{
	struct thread *thread = (struct thread *)stack;
	struct span_state *span = abandoned;
	struct analysis *analysis = user;

	for (size_t i = 0; i < analysis->analyzer_count; i++) {
		if (span->class->operations[i] && analysis->analyzers[i]->unfinished)
			analysis->analyzers[i]->unfinished(analysis->states[i], thread, is_last);
	}
	/* If its end is missing, all that is known is that it lasted as long as the spans inside
	 * it. */
	if (stack->depth > 1)
		span[-1].inner_ns +=
			is_last ? span_elapsed(span, thread_end_time(thread)) : span->inner_ns;
}

void open_spans_free(struct thread *thread)
{
	struct span_state *spans = thread->open.spans;

	for (size_t i = 0; i < thread->open.capacity; i++)
		free(spans[i].storage.data);
	free(spans);
	thread->open = (struct span_stack){ 0 };
}
