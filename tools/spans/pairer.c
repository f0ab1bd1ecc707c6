#include "tools/spans/pairer.h"

/* Beginnings that never end must not pile up, nor make each stray end search far. */
#define MAX_DEPTH 65536
#define MAX_SEARCH 1024

struct span_name span_name_of(const char *event_name)
{
	const char *suffix = strrchr(event_name, '_');
	struct span_name name = { SPAN_NONE, event_name, strlen(event_name) };

	if (suffix && strcmp(suffix, "_begin") == 0)
		name.role = SPAN_BEGIN;
	if (suffix && strcmp(suffix, "_end") == 0)
		name.role = SPAN_END;
	if (name.role)
		name.length = suffix - event_name;
	return name;
}

static void *span_at(const struct span_pairer *pairer, const struct span_stack *stack, size_t index)
{
	return (char *)stack->spans + index * pairer->span_size;
}

void span_abandon(struct span_pairer *pairer, struct span_stack *stack, size_t kept, bool is_last)
{
	for (; stack->depth > kept; stack->depth--) {
		if (pairer->on_abandon)
			pairer->on_abandon(pairer->user, stack,
					   span_at(pairer, stack, stack->depth - 1), is_last);
	}
}

void *span_begin(struct span_pairer *pairer, struct span_stack *stack)
{
	if (stack->depth == MAX_DEPTH)
		span_abandon(pairer, stack, MAX_DEPTH / 2, false);
	if (stack->depth == stack->capacity)
		stack->spans =
			xgrow(stack->spans, &stack->capacity, stack->depth + 1, pairer->span_size);
	return span_at(pairer, stack, stack->depth++);
}

void *span_match(struct span_pairer *pairer, struct span_stack *stack, const void *name)
{
	for (size_t i = stack->depth; i-- && stack->depth - i <= MAX_SEARCH;) {
		const void **span = span_at(pairer, stack, i);

		if (*span == name) {
			span_abandon(pairer, stack, i + 1, false);
			return span;
		}
	}
	return NULL;
}

void span_abandon_at_gap(struct span_pairer *pairer, const struct ctf_item *item)
{
	const struct dictionary *threads = &pairer->threads.threads;
	const struct ctf_stream_plan *plan;
	struct span_stack *stack;

	if (!item->stream)
		return;
	plan = item->stream->packet.plan;
	stack = span_stack_of(pairer, item);
	span_abandon(pairer, stack, 0, false);
	/* A stream that threads share does not say whose events it lost. */
	for (size_t i = 0; plan && plan->tid.scope == CTF_STREAM_CONTEXT && i < threads->count;
	     i++) {
		const struct thread_key *key = thread_key_of(threads->values[i]);

		if (key->image == thread_key_of(stack)->image && key->tid >= 0)
			span_abandon(pairer, threads->values[i], 0, false);
	}
}

void span_pairer_free(struct span_pairer *pairer)
{
	for (size_t i = 0; i < pairer->threads.threads.count; i++) {
		struct span_stack *stack = pairer->threads.threads.values[i];

		span_abandon(pairer, stack, 0, true);
		free(stack->spans);
	}
	thread_table_free(&pairer->threads);
	dictionary_free(&pairer->names);
}
