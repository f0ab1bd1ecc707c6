/* One pointer for each event class of a set of traces, for what a command works out about it. */
#ifndef LTTCTF_FILTER_CLASS_CACHE_H
#define LTTCTF_FILTER_CLASS_CACHE_H

#include "tools/ctf/read/stream.h"

/* Starts as { 0 }. What the pointers lead to may be put in the arena. */
struct class_cache {
	struct arena arena;
	struct class_slots {
		void **slots;
		size_t count;
	} * traces;
	size_t capacity;
};

static inline void **class_cache_slot(struct class_cache *cache, const struct ctf_trace *trace,
				      const struct ctf_event_plan *event)
{
	struct class_slots *own;

	if (trace->index >= cache->capacity)
		cache->traces = xgrow(cache->traces, &cache->capacity, trace->index + 1,
				      sizeof(*cache->traces));
	own = &cache->traces[trace->index];
	/* The metadata of a live trace grows. */
	if (event->index >= own->count) {
		void **slots =
			arena_alloc(&cache->arena, trace->metadata->event_count * sizeof(void *));

		if (own->count)
			memcpy(slots, own->slots, own->count * sizeof(void *));
		*own = (struct class_slots){ slots, trace->metadata->event_count };
	}
	return &own->slots[event->index];
}

/* For what follows from the types alone, and so is the same in traces that share theirs. */
static inline void **class_cache_shared_slot(struct class_cache *cache,
					     const struct ctf_item *event)
{
	return class_cache_slot(cache, event->trace->model ?: event->trace, event->event);
}

static inline void class_cache_free(struct class_cache *cache)
{
	arena_free(&cache->arena);
	free(cache->traces);
	*cache = (struct class_cache){ 0 };
}

#endif
