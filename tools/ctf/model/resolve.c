#include "tools/ctf/model/resolve.h"

#include <inttypes.h>
#include <string.h>

#include "tools/common/alloc.h"
#include "tools/ctf/model/fast-paths.h"
#include "tools/ctf/model/value.h"

static int compare_streams(const void *one, const void *other)
{
	const struct ctf_stream_plan *a = one;
	const struct ctf_stream_plan *b = other;

	return ctf_compare(a->class.id, b->class.id) ?: ctf_compare(a->line, b->line);
}

static int compare_events(const void *one, const void *other)
{
	const struct ctf_event_plan *a = one;
	const struct ctf_event_plan *b = other;

	if (a->class.stream_id != b->class.stream_id)
		return ctf_compare(a->class.stream_id, b->class.stream_id);
	return ctf_compare(a->class.id, b->class.id) ?: ctf_compare(a->line, b->line);
}

static bool is_small_integer(const struct ctf_type *type)
{
	return ctf_integer_of(type) && ctf_number_size(type) <= 64;
}

static bool is_byte_array(const struct ctf_type *type)
{
	return type->kind == CTF_ARRAY && ctf_array_is_packed(type) &&
	       ctf_number_size(type->array.element) == 8;
}

static int find_field(const struct ctf_type *structure, const char *name,
		      bool (*fits)(const struct ctf_type *type))
{
	int index = ctf_field_index(structure, name);

	return index >= 0 && fits(structure->compound.fields[index].type) ? index : -1;
}

static int find_clock_field(const struct ctf_type *context, const char *suffix)
{
	for (size_t i = 0; context && i < context->compound.count; i++) {
		const struct ctf_field *field = &context->compound.fields[i];
		const char *last = strrchr(field->name, '_');

		if (last && strcmp(last, suffix) == 0 && is_small_integer(field->type) &&
		    ctf_integer_of(field->type)->integer.clock)
			return (int)i;
	}
	return -1;
}

/* The index of the last field that has the role, or CTF_NESTED_FIELD, or -1. */
static int find_role(const struct ctf_plan *plan, unsigned int role)
{
	int found = -1;

	for (uint32_t at = 1, index = 0; at + 1 < plan->count; at = plan->steps[at].next, index++) {
		for (uint32_t i = at; i < plan->steps[at].next; i++) {
			if (plan->steps[i].type && plan->steps[i].type->roles & role)
				found = i == at ? (int)index : CTF_NESTED_FIELD;
		}
	}
	return found;
}

static void find_packet_fields(struct ctf_stream_plan *stream)
{
	const struct ctf_type *context = stream->class.packet_context;
	int *fields = stream->packet_fields;

	for (size_t i = 0; i < CTF_PACKET_FIELD_COUNT; i++)
		fields[i] = find_field(context, ctf_packet_field_names[i], is_small_integer);
	if (fields[CTF_CHECKSUM] < 0)
		fields[CTF_CHECKSUM] = find_field(context, "checksum", is_byte_array);
	if (fields[CTF_SEQUENCE_NUMBER] < 0)
		fields[CTF_SEQUENCE_NUMBER] =
			find_field(context, "stream_packet_count", is_small_integer);
	if (fields[CTF_TIME_BEGIN] < 0)
		fields[CTF_TIME_BEGIN] = find_clock_field(context, "_begin");
	if (fields[CTF_TIME_END] < 0)
		fields[CTF_TIME_END] = find_clock_field(context, "_end");
}

/* Prefers `vpid` and `vtid`, which are the ids as the process itself sees them. */
static struct ctf_location find_origin(const struct ctf_stream_class *class,
				       const char *virtual_name, const char *name,
				       bool (*fits)(const struct ctf_type *type))
{
	const char *names[] = { virtual_name, name };

	for (size_t i = !virtual_name; i < ARRAY_SIZE(names); i++) {
		int in_event = find_field(class->event_context, names[i], fits);
		int in_packet = find_field(class->packet_context, names[i], fits);

		if (in_event >= 0)
			return (struct ctf_location){ CTF_STREAM_CONTEXT, in_event };
		if (in_packet >= 0)
			return (struct ctf_location){ CTF_PACKET_CONTEXT, in_packet };
	}
	return (struct ctf_location){ CTF_NO_SCOPE, -1 };
}

static const char *first_clock(const struct ctf_plan *plan)
{
	for (uint32_t i = 0; i < plan->count; i++) {
		const struct ctf_type *type = plan->steps[i].type;

		if (type && type->kind == CTF_INTEGER && type->integer.clock)
			return type->integer.clock;
	}
	return NULL;
}

static bool has_role(const struct ctf_plan *plan, enum ctf_role role)
{
	for (uint32_t i = 0; i < plan->count; i++) {
		if (plan->steps[i].roles & role)
			return true;
	}
	return false;
}

/* A stream has one clock: the first in its event header, or else in its packet context. */
static void plan_headers(struct ctf_planner *planner, struct ctf_stream_plan *stream)
{
	const struct ctf_metadata *metadata = planner->metadata;
	struct ctf_stream_class *class = &stream->class;
	int *fields = stream->packet_fields;

	find_packet_fields(stream);
	stream->packet_context = ctf_plan_scope(planner, CTF_PACKET_CONTEXT, class->packet_context);
	planner->clock = NULL;
	stream->event_header = ctf_plan_scope(planner, CTF_EVENT_HEADER, class->event_header);
	planner->clock = first_clock(&stream->event_header) ?: first_clock(&stream->packet_context);
	stream->event_header = ctf_plan_scope(planner, CTF_EVENT_HEADER, class->event_header);
	stream->event_context = ctf_plan_scope(planner, CTF_STREAM_CONTEXT, class->event_context);

	for (int i = CTF_TIME_BEGIN; i <= CTF_TIME_END && planner->clock; i++) {
		const struct ctf_field *all =
			fields[i] < 0 ? NULL : class->packet_context->compound.fields;
		const char *clock = all ? ctf_integer_of(all[fields[i]].type)->integer.clock : NULL;

		if (clock && strcmp(clock, planner->clock) != 0)
			fields[i] = -1;
	}
	stream->has_event_id = has_role(&stream->event_header, CTF_ROLE_EVENT_ID);
	stream->has_time =
		has_role(&stream->event_header, CTF_ROLE_TIME) || fields[CTF_TIME_BEGIN] >= 0;
	if (planner->clock)
		class->clock = ctf_metadata_clock(metadata, planner->clock);
	else if (stream->has_time && metadata->clock_count == 1)
		class->clock = metadata->clocks;
}

static void plan_headers_by_roles(struct ctf_planner *planner, struct ctf_stream_plan *stream)
{
	const struct ctf_stream_class *class = &stream->class;
	int *fields = stream->packet_fields;

	stream->packet_context = ctf_plan_scope(planner, CTF_PACKET_CONTEXT, class->packet_context);
	stream->event_header = ctf_plan_scope(planner, CTF_EVENT_HEADER, class->event_header);
	stream->event_context = ctf_plan_scope(planner, CTF_STREAM_CONTEXT, class->event_context);
	for (size_t i = 0; i < CTF_PACKET_FIELD_COUNT; i++)
		fields[i] = find_role(&stream->packet_context, ctf_packet_field_roles[i]);
	/* This one is our own, and has no role. */
	fields[CTF_OVERWRITTEN] = find_field(
		class->packet_context, ctf_packet_field_names[CTF_OVERWRITTEN], is_small_integer);
	stream->has_event_id = has_role(&stream->event_header, CTF_ROLE_EVENT_ID);
	stream->has_time =
		has_role(&stream->event_header, CTF_ROLE_TIME) || fields[CTF_TIME_BEGIN] >= 0;
	if (!class->clock && (stream->has_time || fields[CTF_TIME_END] >= 0))
		ctf_fail(planner->error, planner->line,
			 "a stream with timestamps needs a default-clock-class-id");
}

static void index_events(struct arena *arena, struct ctf_stream_plan *stream)
{
	size_t id_limit = 4 * stream->event_count + 64;

	for (size_t i = 0; i < stream->event_count && stream->events[i].class.id < id_limit; i++)
		stream->by_id_count = stream->events[i].class.id + 1;
	stream->by_id = arena_alloc(arena, stream->by_id_count * sizeof(void *));
	for (size_t i = 0; i < stream->event_count && stream->events[i].class.id < id_limit; i++)
		stream->by_id[stream->events[i].class.id] = &stream->events[i];
}

static void plan_stream(struct ctf_planner *planner, struct ctf_stream_plan *stream, size_t *next)
{
	struct ctf_metadata *metadata = planner->metadata;

	planner->line = stream->line;
	stream->pid = find_origin(&stream->class, "vpid", "pid", is_small_integer);
	stream->tid = find_origin(&stream->class, "vtid", "tid", is_small_integer);
	stream->procname = find_origin(&stream->class, NULL, "procname", ctf_is_text);
	stream->hostname = find_origin(&stream->class, NULL, "hostname", ctf_is_text);
	if (metadata->is_ctf2)
		plan_headers_by_roles(planner, stream);
	else
		plan_headers(planner, stream);
	for (; *next < metadata->event_count; ++*next) {
		struct ctf_event_plan *event = &metadata->events[*next];

		if (event->class.stream_id != stream->class.id)
			break;
		planner->line = event->line;
		if (stream->event_count++ == 0)
			stream->events = event;
		else if (event[-1].class.id == event->class.id)
			ctf_fail(planner->error, planner->line,
				 "the stream already has an event with id %" PRIu64,
				 event->class.id);
		event->index = *next;
		event->context = ctf_plan_scope(planner, CTF_EVENT_CONTEXT, event->class.context);
		event->fields = ctf_plan_scope(planner, CTF_EVENT_FIELDS, event->class.fields);
	}
	/* Without a field for it, the id is 0 in CTF 2. */
	stream->has_event_id |= metadata->is_ctf2 && stream->event_count > 1;
	index_events(&metadata->arena, stream);
	ctf_find_fast_paths(metadata, stream);
}

static void sort_streams(struct ctf_metadata *metadata, struct ctf_error *error)
{
	if (!metadata->stream_count) {
		metadata->streams = arena_alloc(&metadata->arena, sizeof(*metadata->streams));
		metadata->stream_count = 1;
	}
	qsort(metadata->streams, metadata->stream_count, sizeof(*metadata->streams),
	      compare_streams);
	for (size_t i = 1; i < metadata->stream_count; i++) {
		const struct ctf_stream_plan *stream = &metadata->streams[i];

		if (stream[-1].class.id == stream->class.id)
			ctf_fail(error, stream->line, "there is already a stream with id %" PRIu64,
				 stream->class.id);
		if (metadata->stream_id_field < 0 && !metadata->is_ctf2)
			ctf_fail(error, stream->line,
				 "with several streams, the packet header needs a stream_id");
	}
}

static void sort_events(struct ctf_metadata *metadata, struct ctf_error *error)
{
	for (size_t i = 0; i < metadata->event_count; i++) {
		struct ctf_event_plan *event = &metadata->events[i];

		if (!event->has_stream_id && metadata->stream_count > 1)
			ctf_fail(error, event->line,
				 "with several streams, an event needs a stream_id");
		if (!event->has_stream_id)
			event->class.stream_id = metadata->streams[0].class.id;
		if (!ctf_metadata_stream(metadata, event->class.stream_id))
			ctf_fail(error, event->line, "there is no stream with id %" PRIu64,
				 event->class.stream_id);
	}
	if (metadata->event_count)
		qsort(metadata->events, metadata->event_count, sizeof(*metadata->events),
		      compare_events);
}

static void find_header_roles(struct ctf_metadata *metadata, struct ctf_error *error,
			      unsigned int line)
{
	const struct ctf_plan *header = &metadata->packet_header_plan;

	metadata->magic_field = find_role(header, CTF_ROLE_MAGIC);
	metadata->uuid_field = find_role(header, CTF_ROLE_UUID);
	metadata->stream_id_field = find_role(header, CTF_ROLE_STREAM_ID);
	metadata->instance_id_field = find_role(header, CTF_ROLE_INSTANCE_ID);
	if (metadata->magic_field > 0)
		ctf_fail(error, line, "the magic number must be first in the packet header");
	if (metadata->uuid_field >= 0 && !metadata->has_uuid)
		ctf_fail(error, line, "the packet header has a UUID, but the preamble has none");
}

void ctf_resolve(struct ctf_planner *planner)
{
	struct ctf_metadata *metadata = planner->metadata;
	const struct ctf_type *header = metadata->packet_header;
	size_t next_event = 0;

	metadata->magic_field = find_field(header, "magic", is_small_integer);
	metadata->uuid_field = find_field(header, "uuid", is_byte_array);
	metadata->stream_id_field = find_field(header, "stream_id", is_small_integer);
	metadata->instance_id_field = find_field(header, "stream_instance_id", is_small_integer);
	/* Register 0 is written for fields that nothing refers to, and is never read. */
	metadata->register_count = 1;
	sort_streams(metadata, planner->error);
	sort_events(metadata, planner->error);
	metadata->packet_header_plan = ctf_plan_scope(planner, CTF_PACKET_HEADER, header);
	if (metadata->is_ctf2)
		find_header_roles(metadata, planner->error, planner->line);
	for (size_t i = 0; i < metadata->stream_count; i++)
		plan_stream(planner, &metadata->streams[i], &next_event);
}
