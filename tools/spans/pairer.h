/*
 * Pairs the beginning of each span with its end: an end closes the innermost open span of its name
 * on its thread. Either half may be missing. A span that will get no end is abandoned.
 *
 * The user defines what is kept. Its struct for a span starts with a pointer that is equal for
 * equal names, and its struct for a thread starts with a struct span_stack.
 */
#ifndef LTTCTF_SPANS_PAIRER_H
#define LTTCTF_SPANS_PAIRER_H

#include "tools/spans/threads.h"

enum span_role { SPAN_NONE, SPAN_BEGIN, SPAN_END };

struct span_name {
	enum span_role role;
	const char *text;
	size_t length; /* without _begin or _end */
};

/* A thread's open spans, outermost first. */
struct span_stack {
	void *spans;
	size_t depth;
	size_t capacity;
};

/* Starts as { 0 }. Set the first members before the first span begins. */
struct span_pairer {
	size_t span_size;
	size_t thread_size; /* 0 if a thread has only its stack */
	/* May be NULL. The span is still the innermost. `is_last` is span_abandon()'s, or false. */
	void (*on_abandon)(void *user, struct span_stack *stack, void *span, bool is_last);
	void *user;
	struct thread_table threads;
	struct dictionary names;
};

struct span_name span_name_of(const char *event_name);

/* A pointer that is equal for equal names, for a user that has none of its own. */
static inline const void *span_intern_name(struct span_pairer *pairer, struct span_name name)
{
	return dictionary_intern(&pairer->names, name.text, name.length);
}

/* The item must have a stream. */
static inline struct span_stack *span_stack_of(struct span_pairer *pairer,
					       const struct ctf_item *item)
{
	return thread_table_get(&pairer->threads, item,
				pairer->thread_size ?: sizeof(struct span_stack));
}

/* Returns a new innermost span to fill in. It holds what the last span at its depth left there. */
void *span_begin(struct span_pairer *pairer, struct span_stack *stack);

/*
 * Returns the span that an end of this name closes, or NULL. Spans inside it are abandoned, so it
 * is now the innermost. Call span_pop() when done with it.
 */
void *span_match(struct span_pairer *pairer, struct span_stack *stack, const void *name);

static inline void span_pop(struct span_stack *stack)
{
	stack->depth--;
}

/* Abandons all but the `kept` outermost. `is_last` says that the thread has no more events. */
void span_abandon(struct span_pairer *pairer, struct span_stack *stack, size_t kept, bool is_last);

/* Abandons the spans whose ends this loss or fault may hide: a later end could be another's. */
void span_abandon_at_gap(struct span_pairer *pairer, const struct ctf_item *item);

/* Abandons the spans that are still open. The pairer can then be used afresh. */
void span_pairer_free(struct span_pairer *pairer);

#endif
