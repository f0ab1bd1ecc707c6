#include "tools/spans/pairer.h"

/* Beginnings that never end must not pile up, nor make each stray end search far. */
#define MAX_DEPTH 65536
#define MAX_DETACHED (1 << 20)
#define MAX_REQUESTS (1 << 17)
#define MAX_SEARCH 1024
/* An open request's place in the map, and the allocator's headers. */
#define REQUEST_OVERHEAD 96

/*
 * Stack pointers that are this close are taken to be on one stack, and those further apart to be
 * two fibres'. A jump that says where it came from can allow for larger frames.
 */
#define NEAR_FRAME 4096
#define LARGEST_ALLOCA (60 << 10)
#define LARGEST_CAUGHT_FRAME (8 << 10)
#define LARGEST_JUMPED_FRAME (128 << 10)
#define STACK_ALIGNMENT 16

static struct span *span_at(const struct span_pairer *pairer, const struct span_stack *stack,
			    size_t index)
{
	return (void *)((char *)stack->spans + index * pairer->span_size);
}

static void abandon_innermost(struct span_pairer *pairer, struct span_stack *stack, bool is_last)
{
	if (pairer->on_abandon)
		pairer->on_abandon(pairer->user, stack, span_at(pairer, stack, stack->depth - 1),
				   is_last);
	span_pop(stack);
}

static struct span *push(struct span_pairer *pairer, struct span_stack *stack)
{
	if (stack->depth == stack->capacity)
		stack->spans =
			xgrow(stack->spans, &stack->capacity, stack->depth + 1, pairer->span_size);
	return span_at(pairer, stack, stack->depth++);
}

/* Takes a span from anywhere in the stack, and returns a copy for attach(). */
static struct span *take_out(struct span_pairer *pairer, struct span_stack *stack, size_t index)
{
	struct span *span = span_at(pairer, stack, index);
	struct span *copy;

	if (index && pairer->on_detach)
		pairer->on_detach(span, span_at(pairer, stack, index - 1));
	span->is_detached = true;
	copy = memcpy(xcalloc(1, pairer->span_size), span, pairer->span_size);
	memmove(span, span_at(pairer, stack, index + 1),
		(--stack->depth - index) * pairer->span_size);
	memset(span_at(pairer, stack, stack->depth), 0, pairer->span_size);
	return copy;
}

static struct span *attach(struct span_pairer *pairer, struct span_stack *stack, struct span *copy)
{
	struct span *span = push(pairer, stack);

	if (pairer->free_span)
		pairer->free_span(span);
	memcpy(span, copy, pairer->span_size);
	free(copy);
	return span;
}

static void abandon_detached(struct span_pairer *pairer, struct span_stack *stack)
{
	struct span **span;

	MAP_FOR_EACH(span, &stack->detached) {
		attach(pairer, stack, *span);
		abandon_innermost(pairer, stack, false);
	}
	map_free(&stack->detached);
}

/* Functions that were inlined into each other have one stack pointer. */
static uint64_t key_of(const struct span *span, uint64_t id)
{
	return span->is_function || span->is_outside ?
		       id ^ KEY(span->name) * UINT64_C(0x9e3779b97f4a7c15) :
		       id;
}

static void detach(struct span_pairer *pairer, struct span_stack *stack, size_t index)
{
	struct span *span = take_out(pairer, stack, index);
	struct span **slot;

	if (stack->detached.count == MAX_DETACHED)
		abandon_detached(pairer, stack);
	slot = map_get(&stack->detached, key_of(span, span->id));
	if (*slot) {
		attach(pairer, stack, *slot);
		abandon_innermost(pairer, stack, false);
	}
	*slot = span;
}

static struct span *take_detached(struct span_stack *stack, const struct span *end, uint64_t id)
{
	struct span **slot = map_find(&stack->detached, key_of(end, id));
	struct span *span = slot && (*slot)->name == end->name ? *slot : NULL;

	if (span)
		map_remove(&stack->detached, slot);
	return span;
}

void span_abandon(struct span_pairer *pairer, struct span_stack *stack, size_t kept, bool is_last)
{
	while (stack->depth > kept) {
		const struct span *span = span_at(pairer, stack, stack->depth - 1);

		if (!is_last && (span->id || span->is_outside))
			detach(pairer, stack, stack->depth - 1);
		else
			abandon_innermost(pairer, stack, is_last);
	}
	if (is_last)
		abandon_detached(pairer, stack);
}

static struct span *make_innermost(struct span_pairer *pairer, struct span_stack *stack,
				   size_t index)
{
	if (index + 1 < stack->depth)
		span_abandon(pairer, stack, index + 1, false);
	return span_at(pairer, stack, index);
}

static struct span *match_by_name(struct span_pairer *pairer, struct span_stack *stack,
				  const struct span *end)
{
	for (size_t i = stack->depth; i-- && stack->depth - i <= MAX_SEARCH;) {
		const struct span *span = span_at(pairer, stack, i);

		if (span->name == end->name && !span->is_outside)
			return make_innermost(pairer, stack, i);
	}
	return NULL;
}

/*
 * An exit's stack pointer is its entry's, but for alloca() and the like. An odd one is from a tail
 * call, and is just under the caller's frame, so its entry cannot be above it.
 */
static uint64_t distance_to_entry(const struct span *end, uint64_t entry)
{
	return end->id & 1 || end->id > entry ? end->id - entry : entry - end->id;
}

static ssize_t find_entry(const struct span_pairer *pairer, const struct span_stack *stack,
			  const struct span *end, uint64_t max_distance)
{
	for (size_t i = stack->depth; i-- && stack->depth - i <= MAX_SEARCH;) {
		const struct span *span = span_at(pairer, stack, i);

		if (span->name == end->name && distance_to_entry(end, span->id) <= max_distance)
			return (ssize_t)i;
	}
	return -1;
}

static struct span *match_function(struct span_pairer *pairer, struct span_stack *stack,
				   const struct span *end)
{
	ssize_t index = end->id & 1 ? -1 : find_entry(pairer, stack, end, 0);
	int64_t step = end->id & 1 ? -STACK_ALIGNMENT : STACK_ALIGNMENT;

	if (index < 0)
		index = find_entry(pairer, stack, end, NEAR_FRAME);
	for (uint64_t id = end->id & -STACK_ALIGNMENT;
	     index < 0 && stack->detached.count && distance_to_entry(end, id) <= NEAR_FRAME;
	     id += step) {
		struct span *span = take_detached(stack, end, id);

		if (span)
			return attach(pairer, stack, span);
	}
	if (index < 0)
		index = find_entry(pairer, stack, end, LARGEST_ALLOCA);
	return index < 0 ? NULL : make_innermost(pairer, stack, index);
}

/* A coroutine may have been suspended on another thread of the process. */
static struct span *take_from_sibling(struct span_pairer *pairer, const struct span_stack *stack,
				      const struct span *end)
{
	const struct dictionary *threads = &pairer->threads.threads;
	struct span *span = NULL;

	for (size_t i = threads->count; !span && i-- && threads->count - i <= MAX_SEARCH;) {
		struct span_stack *other = threads->values[i];
		ssize_t index;

		if (other == stack || thread_key_of(other)->image != thread_key_of(stack)->image)
			continue;
		index = find_entry(pairer, other, end, 0);
		span = index < 0 ? take_detached(other, end, end->id) :
				   take_out(pairer, other, index);
	}
	return span;
}

/* For --function, both halves have the place of the return address. */
static struct span *match_patched_function(struct span_pairer *pairer, struct span_stack *stack,
					   const struct span *end)
{
	ssize_t index = find_entry(pairer, stack, end, 0);
	struct span *span;

	if (index >= 0)
		return make_innermost(pairer, stack, index);
	span = take_detached(stack, end, end->id) ?: take_from_sibling(pairer, stack, end);
	return span ? attach(pairer, stack, span) : NULL;
}

static ssize_t find_id(const struct span_pairer *pairer, const struct span_stack *stack,
		       const struct span *end)
{
	for (size_t i = stack->depth; i--;) {
		const struct span *span = span_at(pairer, stack, i);

		if (span->id == end->id && span->name == end->name)
			return (ssize_t)i;
		/* The count in a thread's ids only grows. */
		if (span->id && !span->is_function && (int32_t)(span->id - end->id) < 0)
			break;
	}
	return -1;
}

static struct span *match_by_id(struct span_pairer *pairer, struct span_stack *stack,
				const struct span *end)
{
	struct span_stack *origin = stack;
	struct span *span;
	ssize_t index;

	if (thread_key_of(stack)->tid != (int64_t)(end->id >> 32))
		origin = thread_table_sibling(&pairer->threads, stack, (int64_t)(end->id >> 32)) ?:
				 stack;
	if (origin->detached.count && (span = take_detached(origin, end, end->id)))
		return attach(pairer, stack, span);
	index = find_id(pairer, origin, end);
	if (index < 0)
		return NULL;
	/* A function that was entered since may be the one that resumed a coroutine, and goes on.
	 */
	for (size_t i = origin->depth - 1; i > (size_t)index; i--) {
		span = span_at(pairer, origin, i);
		if (span->is_outside || (span->id && !span->is_function))
			detach(pairer, origin, i);
		else if (!span->id && origin == stack && i + 1 == stack->depth)
			abandon_innermost(pairer, stack, false);
	}
	if (origin == stack && stack->depth == (size_t)index + 1)
		return span_at(pairer, stack, index);
	return attach(pairer, stack, take_out(pairer, origin, index));
}

static struct span *match_outside(struct span_pairer *pairer, struct span_stack *stack,
				  const struct span *end)
{
	struct span *span;

	for (size_t i = stack->depth; i-- && stack->depth - i <= MAX_SEARCH;) {
		span = span_at(pairer, stack, i);
		if (span->name == end->name && span->is_outside)
			return i + 1 == stack->depth ?
				       span :
				       attach(pairer, stack, take_out(pairer, stack, i));
	}
	span = take_detached(stack, end, 0);
	return span ? attach(pairer, stack, span) : NULL;
}

static uint64_t process_key_of(const struct span_stack *stack)
{
	return (uint64_t)thread_key_of(stack)->image << 32 | (uint32_t)thread_key_of(stack)->pid;
}

static struct open_requests *requests_of(const struct span_pairer *pairer,
					 const struct span_stack *stack)
{
	struct open_requests **requests = map_find(&pairer->requests, process_key_of(stack));

	return requests ? *requests : NULL;
}

const struct open_request *span_find_request(const struct span_pairer *pairer,
					     const struct span_stack *stack, uint64_t key)
{
	const struct open_requests *requests = requests_of(pairer, stack);

	return requests ? open_requests_find(requests, key) : NULL;
}

static struct open_request *find_request(const struct open_requests *requests,
					 const struct span *half)
{
	struct open_request *request = requests ? open_requests_find(requests, half->id) : NULL;

	while (request && request->span->name != half->name)
		request = request->same_key;
	return request;
}

static struct span *attach_request(struct span_pairer *pairer, struct span_stack *stack,
				   struct open_requests *requests, struct open_request *request)
{
	struct span *span = attach(pairer, stack, request->span);

	span->crosses_gap = request->process_gaps != requests->gaps;
	open_requests_remove(requests, request);
	return span;
}

/* After a gap, the end may have been lost, so nothing is known of how long it stayed open. */
static void abandon_request(struct span_pairer *pairer, struct open_requests *requests,
			    struct open_request *request, bool is_last)
{
	struct span_stack *origin = request->origin;
	const struct span *span = attach_request(pairer, origin, requests, request);

	abandon_innermost(pairer, origin, is_last && !span->crosses_gap);
}

static struct span *begin_request(struct span_pairer *pairer, struct span_stack *stack,
				  const struct span *head)
{
	struct open_requests **slot = map_get(&pairer->requests, process_key_of(stack));
	struct open_requests *requests = *slot ?: (*slot = xcalloc(1, sizeof(**slot)));
	struct open_request *earlier = find_request(requests, head);
	struct span *span = xcalloc(1, pairer->span_size);

	if (earlier)
		earlier->span->is_replaced = earlier->process_gaps == requests->gaps;
	if (earlier || requests->count == MAX_REQUESTS)
		abandon_request(pairer, requests, earlier ?: requests->oldest, false);
	open_requests_add(requests, (struct open_request){ span, stack, head->id, stack->gaps,
							   .process_gaps = requests->gaps });
	return span;
}

void span_charge_request(struct span_pairer *pairer, const struct span_stack *stack,
			 struct request_budget *budget, size_t bytes)
{
	struct open_requests *requests;

	if (!budget)
		return;
	requests = requests_of(pairer, stack);
	open_requests_charge(requests, budget,
			     bytes + pairer->span_size + sizeof(struct open_request) +
				     REQUEST_OVERHEAD);
	while (open_requests_exceed_budget(requests)) {
		budget->was_exceeded = true;
		abandon_request(pairer, requests, requests->oldest, false);
	}
}

static struct span *match_request(struct span_pairer *pairer, struct span_stack *stack,
				  const struct span *end)
{
	struct open_requests *requests = requests_of(pairer, stack);
	struct open_request *request = find_request(requests, end);

	if (!request)
		return NULL;
	if (request->origin_gaps == request->origin->gaps)
		return attach_request(pairer, stack, requests, request);
	abandon_request(pairer, requests, request, false);
	return NULL;
}

void span_abandon_requests(struct span_pairer *pairer, const struct span_stack *stack)
{
	struct open_requests *requests = requests_of(pairer, stack);

	if (!requests)
		return;
	while (requests->oldest)
		abandon_request(pairer, requests, requests->oldest, true);
	map_free(&requests->by_key);
	free(requests);
	map_remove(&pairer->requests, map_find(&pairer->requests, process_key_of(stack)));
}

void *span_begin(struct span_pairer *pairer, struct span_stack *stack, const struct span *head)
{
	if (head->is_request)
		return begin_request(pairer, stack, head);
	/* These never nest, so the earlier one ended while nothing was recorded. */
	if (head->is_outside && match_outside(pairer, stack, head))
		abandon_innermost(pairer, stack, false);
	if (stack->depth >= MAX_DEPTH)
		span_abandon(pairer, stack, MAX_DEPTH / 2, false);
	return push(pairer, stack);
}

void *span_match(struct span_pairer *pairer, struct span_stack *stack, const struct span *end)
{
	if (end->is_request)
		return match_request(pairer, stack, end);
	if (end->is_outside)
		return match_outside(pairer, stack, end);
	if (!end->id)
		return match_by_name(pairer, stack, end);
	if (end->is_patched)
		return match_patched_function(pairer, stack, end);
	return end->is_function ? match_function(pairer, stack, end) :
				  match_by_id(pairer, stack, end);
}

/*
 * The functions that were left lead down from the target in a chain of small steps. If there are
 * some, then one near a source that is on another stack is a signal handler, and was left too.
 */
void span_mark_unwound(struct span_pairer *pairer, struct span_stack *stack,
		       const struct span_class *class, const struct ctf_item *jump)
{
	const uint64_t target = jump->fields.items[class->target].bits;
	const uint64_t source = class->source < 0 ? 0 : jump->fields.items[class->source].bits;
	const uint64_t lowest = source < target ? source : 0;
	const uint64_t largest = lowest ? LARGEST_JUMPED_FRAME : LARGEST_CAUGHT_FRAME;
	uint64_t last = target;

	for (size_t i = 0; i < stack->depth; i++) {
		struct span *span = span_at(pairer, stack, i);

		if (!span->is_function || !span->id)
			continue;
		span->is_unwound =
			span->id >= lowest && span->id < target && last - span->id <= largest;
		if (span->is_unwound)
			last = span->id;
		else if (source && last != target)
			span->is_unwound = span->id - source <= LARGEST_CAUGHT_FRAME;
	}
}

void *span_match_unwound(struct span_pairer *pairer, struct span_stack *stack)
{
	for (size_t i = stack->depth; i--;) {
		if (span_at(pairer, stack, i)->is_unwound)
			return make_innermost(pairer, stack, i);
	}
	return NULL;
}

static struct span *take_outside(struct span_pairer *pairer, struct span_stack *stack)
{
	struct span **span;

	for (size_t i = stack->depth; i--;) {
		if (span_at(pairer, stack, i)->is_outside)
			return take_out(pairer, stack, i);
	}
	MAP_FOR_EACH(span, &stack->detached) {
		if ((*span)->is_outside)
			return take_detached(stack, *span, 0);
	}
	return NULL;
}

void span_abandon_hidden(struct span_pairer *pairer, struct span_stack *stack,
			 const struct ctf_trace *trace)
{
	bool is_outside = ctf_trace_is_from_outside(trace);
	struct open_requests *requests = is_outside ? NULL : requests_of(pairer, stack);
	struct span *span;

	if (requests) {
		requests->gaps++;
		stack->gaps++;
	}
	if (!is_outside)
		span_abandon(pairer, stack, 0, false);
	/* A merged trace has both kinds, and no `image_id`. */
	if (!is_outside && ctf_metadata_env(trace->metadata, "image_id"))
		return;
	while ((span = take_outside(pairer, stack))) {
		attach(pairer, stack, span);
		abandon_innermost(pairer, stack, false);
	}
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
	span_abandon_hidden(pairer, stack, item->trace);
	/* A stream that threads share does not say whose events it lost. */
	for (size_t i = 0; plan && plan->tid.scope == CTF_STREAM_CONTEXT && i < threads->count;
	     i++) {
		const struct thread_key *key = thread_key_of(threads->values[i]);

		if (key->image == thread_key_of(stack)->image && key->tid >= 0)
			span_abandon_hidden(pairer, threads->values[i], item->trace);
	}
}

void span_stack_free(struct span_pairer *pairer, struct span_stack *stack)
{
	for (size_t i = 0; pairer->free_span && i < stack->capacity; i++)
		pairer->free_span(span_at(pairer, stack, i));
	free(stack->spans);
	*stack = (struct span_stack){ 0 };
}

void span_pairer_free(struct span_pairer *pairer)
{
	for (size_t i = 0; i < pairer->threads.threads.count; i++) {
		struct span_stack *stack = pairer->threads.threads.values[i];

		span_abandon_requests(pairer, stack);
		span_abandon(pairer, stack, 0, true);
		span_stack_free(pairer, stack);
	}
	thread_table_free(&pairer->threads);
	dictionary_free(&pairer->names);
	map_free(&pairer->requests);
}
