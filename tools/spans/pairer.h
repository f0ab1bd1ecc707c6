/*
 * Pairs the beginning of each span with its end. Either half may be missing, and a span that will
 * get no end is abandoned.
 *
 * An end without an id closes the innermost open span of its name on its thread, and abandons those
 * inside it. A span with an id is not abandoned then, but detached: it leaves its thread's stack,
 * and waits for the end that names it. The id of a function is its stack pointer, and any other id
 * holds the id of the thread that began the span.
 *
 * A span that was seen from outside the process has other streams and another reading of the clock
 * than the program's own. So neither kind ends the other, and a gap hides the ends of only one.
 *
 * A request is on no thread's stack while it is open. Its id is its key, by which any thread of the
 * process can end it. It is abandoned if its key is used again, or if its own thread has had a gap,
 * which may hide that.
 *
 * The user defines what is kept. Its struct for a span starts with a struct span, and its struct
 * for a thread starts with a struct span_stack.
 */
#ifndef LTTCTF_SPANS_PAIRER_H
#define LTTCTF_SPANS_PAIRER_H

#include "tools/spans/class.h"
#include "tools/spans/requests.h"
#include "tools/spans/threads.h"

struct span {
	const void *name; /* equal for equal names */
	uint64_t id; /* or 0 */
	bool is_function;
	bool is_patched; /* by --function */
	bool is_outside;
	bool is_unwound;
	bool is_detached; /* so it is not inside the spans below it on the stack */
	bool is_request;
	bool is_replaced; /* a request that is abandoned, since another began with its key */
	bool crosses_gap; /* a request during which some events of its process may be missing */
};

/* A thread's open spans, outermost first. */
struct span_stack {
	void *spans;
	size_t depth;
	size_t capacity;
	struct map detached;
	uint64_t gaps;
};

/* Starts as { 0 }. Set the first members before the first span begins. Any function may be NULL. */
struct span_pairer {
	size_t span_size;
	size_t thread_size; /* 0 if a thread has only its stack */
	/* The span is the innermost. `is_last` is span_abandon()'s, or false. */
	void (*on_abandon)(void *user, struct span_stack *stack, void *span, bool is_last);
	/* It is about to leave the span that was around it. */
	void (*on_detach)(void *span, void *outer);
	/* Frees what a span that is gone left for the next one to reuse. */
	void (*free_span)(void *span);
	void *user;
	struct thread_table threads;
	struct dictionary names;
	struct map requests; /* struct open_requests *, by process */
};

/* A pointer that is equal for equal names, for a user that has none of its own. */
static inline const void *span_intern_name(struct span_pairer *pairer,
					   const struct span_class *class)
{
	return dictionary_intern(&pairer->names, class->text, class->length);
}

/* What one half says of its span. */
static inline struct span span_of(const struct span_class *class, const struct ctf_item *half,
				  const void *name)
{
	if (class->is_request)
		return (struct span){ name, half->fields.items[0].bits, .is_detached = true,
				      .is_request = true };
	return (struct span){ name, class->id < 0 ? 0 : half->context.items[class->id].bits,
			      .is_function = class->function >= 0 || class->is_patched,
			      .is_patched = class->is_patched, .is_outside = class->is_outside };
}

/* The item must have a stream. */
static inline struct span_stack *span_stack_of(struct span_pairer *pairer,
					       const struct ctf_item *item)
{
	return thread_table_get(&pairer->threads, item,
				pairer->thread_size ?: sizeof(struct span_stack));
}

/*
 * Returns a new span to fill in. Unless it is a request, it is the innermost, and holds what the
 * last span at its depth left there.
 */
void *span_begin(struct span_pairer *pairer, struct span_stack *stack, const struct span *head);

/*
 * For a request that has just been filled in, and points to so many bytes. It abandons the oldest
 * of its process while those take too much. The budget may be NULL.
 */
void span_charge_request(struct span_pairer *pairer, const struct span_stack *stack,
			 struct request_budget *budget, size_t bytes);

/*
 * Returns the span that this end closes, or NULL. It is now the innermost, even if another thread
 * began it. Call span_pop() when done with it.
 */
void *span_match(struct span_pairer *pairer, struct span_stack *stack, const struct span *end);

/* For func:unwind: finds the open functions that the jump has left. */
void span_mark_unwound(struct span_pairer *pairer, struct span_stack *stack,
		       const struct span_class *class, const struct ctf_item *jump);

/* Like span_match(). It returns each of those functions in turn, and then NULL. */
void *span_match_unwound(struct span_pairer *pairer, struct span_stack *stack);

static inline void span_pop(struct span_stack *stack)
{
	stack->depth--;
}

/*
 * Abandons or detaches all but the `kept` outermost. `is_last` says that the thread has no more
 * events, which abandons the detached spans too.
 */
void span_abandon(struct span_pairer *pairer, struct span_stack *stack, size_t kept, bool is_last);

/* The newest open request with this key in the thread's process, or NULL. */
const struct open_request *span_find_request(const struct span_pairer *pairer,
					     const struct span_stack *stack, uint64_t key);

/* Call it when the thread's process has no more events, before the spans of its threads go. */
void span_abandon_requests(struct span_pairer *pairer, const struct span_stack *stack);

/* Abandons or detaches the spans whose ends a gap in this trace may hide. */
void span_abandon_hidden(struct span_pairer *pairer, struct span_stack *stack,
			 const struct ctf_trace *trace);

/* The same for each thread that this loss or fault may concern. */
void span_abandon_at_gap(struct span_pairer *pairer, const struct ctf_item *item);

/* For a stack with no open span. It can then be used afresh. */
void span_stack_free(struct span_pairer *pairer, struct span_stack *stack);

/* Abandons the spans that are still open. The pairer can then be used afresh. */
void span_pairer_free(struct span_pairer *pairer);

#endif
