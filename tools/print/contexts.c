#include "tools/print/contexts.h"

static const struct ctf_type *type_of(const struct ctf_stream_plan *stream,
				      const struct ctf_event_class *event, enum ctf_scope scope)
{
	if (scope == CTF_PACKET_CONTEXT)
		return stream->class.packet_context;
	return scope == CTF_STREAM_CONTEXT ? stream->class.event_context : event->context;
}

const struct ctf_field *context_field(const struct ctf_stream_plan *stream,
				      const struct ctf_event_class *event,
				      struct ctf_location location)
{
	return &type_of(stream, event, location.scope)->compound.fields[location.index];
}

static bool is_used(const struct ctf_stream_plan *stream, struct ctf_location location)
{
	return ctf_is_origin_field(stream, location) ||
	       (location.scope == CTF_PACKET_CONTEXT &&
		ctf_is_standard_field(stream, location.index));
}

struct context_list context_list_of(struct arena *arena, const struct ctf_stream_plan *stream,
				    const struct ctf_event_class *event)
{
	static const enum ctf_scope scopes[] = { CTF_PACKET_CONTEXT, CTF_STREAM_CONTEXT,
						 CTF_EVENT_CONTEXT };
	struct context_list list = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++) {
		const struct ctf_type *type = type_of(stream, event, scopes[i]);

		for (size_t j = 0; type && j < type->compound.count; j++) {
			const struct ctf_location location = { scopes[i], (int)j };
			bool is_hidden = is_used(stream, location);

			for (size_t inner = i + 1; inner < ARRAY_SIZE(scopes); inner++)
				is_hidden |= ctf_field_index(type_of(stream, event, scopes[inner]),
							     type->compound.fields[j].name) >= 0;
			if (is_hidden)
				continue;
			list.locations =
				arena_extend(arena, list.locations, list.count, sizeof(location));
			list.locations[list.count++] = location;
		}
	}
	return list;
}
