/* The context fields that are worth showing: those that the reader has not already put to use. */
#ifndef LTTCTF_PRINT_CONTEXTS_H
#define LTTCTF_PRINT_CONTEXTS_H

#include "tools/ctf/read/stream.h"

struct context_list {
	struct ctf_location *locations;
	size_t count;
};

/* From the contexts of packet, stream and event. An inner one hides a name in an outer. */
struct context_list context_list_of(struct arena *arena, const struct ctf_stream_plan *stream,
				    const struct ctf_event_class *event);

const struct ctf_field *context_field(const struct ctf_stream_plan *stream,
				      const struct ctf_event_class *event,
				      struct ctf_location location);

static inline const struct ctf_value *context_value(const struct ctf_item *event,
						    struct ctf_location location)
{
	if (location.scope == CTF_PACKET_CONTEXT)
		return &event->stream->packet.context.items[location.index];
	return &(location.scope == CTF_STREAM_CONTEXT ? &event->stream_context : &event->context)
			->items[location.index];
}

#endif
