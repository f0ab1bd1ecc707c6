#include "tools/spans/pairer.h"

#include <search.h>

/* Beginnings that never end must not pile up. */
#define DEEPEST 1024

/* The place is the trace, or the stream where there is no thread id. */
struct thread_key {
	uintptr_t place;
	int64_t pid;
	int64_t tid;
};

struct span_thread {
	struct thread_key key;
	struct span *open;
	size_t count;
	size_t capacity;
};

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

static int compare_keys(const void *one, const void *other)
{
	return memcmp(one, other, sizeof(struct thread_key));
}

static struct span_thread *thread_of(struct spans *spans, const struct ctf_item *item)
{
	const struct thread_key key = { item->tid < 0 ? (uintptr_t)item->stream :
							(uintptr_t)item->trace,
					item->pid, item->tid };
	struct span_thread **found;

	if (spans->latest && compare_keys(&key, &spans->latest->key) == 0)
		return spans->latest;
	found = tfind(&key, &spans->threads, compare_keys);
	spans->latest = found ? *found : xcalloc(1, sizeof(*spans->latest));
	spans->latest->key = key;
	if (!found)
		must_have(tsearch(spans->latest, &spans->threads, compare_keys));
	return spans->latest;
}

static void abandon(struct spans *spans, struct span_thread *thread, size_t from, size_t count)
{
	if (!count)
		return;
	for (size_t i = from; i < from + count; i++) {
		if (spans->abandon)
			spans->abandon(spans->user, &thread->open[i]);
		free(thread->open[i].text);
	}
	thread->count -= count;
	memmove(thread->open + from, thread->open + from + count,
		(thread->count - from) * sizeof(*thread->open));
}

struct span *spans_begin(struct spans *spans, const struct ctf_item *event,
			 const struct span_name *name)
{
	struct span_thread *thread = thread_of(spans, event);

	if (thread->count == DEEPEST)
		abandon(spans, thread, 0, DEEPEST / 2);
	thread->open =
		xgrow(thread->open, &thread->capacity, thread->count + 1, sizeof(*thread->open));
	thread->open[thread->count] = (struct span){ .name = *name, .begin = event->time };
	return &thread->open[thread->count++];
}

bool spans_end(struct spans *spans, const struct ctf_item *event, const struct span_name *name,
	       struct span *span)
{
	struct span_thread *thread = thread_of(spans, event);

	for (size_t i = thread->count; i--;) {
		const struct span_name *open = &thread->open[i].name;

		if (open->length != name->length ||
		    memcmp(open->text, name->text, name->length) != 0)
			continue;
		abandon(spans, thread, i + 1, thread->count - i - 1);
		*span = thread->open[--thread->count];
		return true;
	}
	return false;
}

struct sweep {
	struct spans *spans;
	const struct ctf_trace *trace; /* NULL for all */
};

static void sweep_thread(const void *node, VISIT visit, void *closure)
{
	struct span_thread *thread = *(struct span_thread *const *)node;
	const struct sweep *sweep = closure;

	if ((visit == postorder || visit == leaf) &&
	    (!sweep->trace || thread->key.place == (uintptr_t)sweep->trace))
		abandon(sweep->spans, thread, 0, thread->count);
}

void spans_interrupt(struct spans *spans, const struct ctf_item *item)
{
	struct span_thread *thread = thread_of(spans, item);

	abandon(spans, thread, 0, thread->count);
	/* A stream that threads share does not say whose events it lost. */
	if (item->stream && item->stream->packet.plan &&
	    item->stream->packet.plan->tid.scope == CTF_STREAM_CONTEXT)
		twalk_r(spans->threads, sweep_thread, &(struct sweep){ spans, item->trace });
}

static void free_thread(void *thread)
{
	free(((struct span_thread *)thread)->open);
	free(thread);
}

void spans_free(struct spans *spans)
{
	twalk_r(spans->threads, sweep_thread, &(struct sweep){ spans, NULL });
	tdestroy(spans->threads, free_thread);
	spans->threads = spans->latest = NULL;
}
