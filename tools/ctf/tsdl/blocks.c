/* The blocks at the top of metadata (sections 7.4 and 8). Unknown attributes are ignored. */
#include <limits.h>
#include <string.h>

#include "tools/common/alloc.h"
#include "tools/ctf/tsdl/parser.h"

/* Appends a zeroed item to one of the metadata's arrays. */
#define APPEND(metadata, array, count)                                                    \
	((metadata)->array = arena_extend(&(metadata)->arena, (metadata)->array,          \
					  (metadata)->count, sizeof(*(metadata)->array)), \
	 &(metadata)->array[(metadata)->count++])

static uint64_t get_unsigned(struct tsdl_parser *parser, const struct tsdl_attributes *list,
			     const char *name)
{
	return tsdl_get_number(parser, list, name, 0, UINT64_MAX, 0);
}

static void take_trace(struct tsdl_parser *parser, const struct tsdl_attributes *list)
{
	struct ctf_metadata *metadata = parser->metadata;

	if (parser->has_trace)
		tsdl_fail_at(&parser->lexer, list->line, "there is already a trace block");
	parser->has_trace = true;
	/* Early tracers put their own version here, so any number will do. */
	get_unsigned(parser, list, "major");
	get_unsigned(parser, list, "minor");
	metadata->has_uuid = tsdl_get_uuid(parser, list, metadata->uuid);
	metadata->packet_header = tsdl_get_structure(parser, list, "packet.header");
	metadata->byte_order = tsdl_get_byte_order(parser, list);
	if (metadata->byte_order == CTF_NATIVE)
		tsdl_fail_at(&parser->lexer, list->line,
			     "the trace needs a byte_order of le or be");
}

static void take_env(struct tsdl_parser *parser, const struct tsdl_attributes *list)
{
	struct arena *arena = &parser->metadata->arena;

	for (size_t i = 0; i < list->count; i++) {
		const struct tsdl_value *value = &list->items[i];
		struct ctf_env_entry *entry = APPEND(parser->metadata, env, env_count);

		entry->name = arena_text(arena, value->name, strlen(value->name));
		if (value->text)
			entry->text = arena_text(arena, value->text, strlen(value->text));
		else
			entry->number = (int64_t)tsdl_number(parser, value, INT64_MIN, UINT64_MAX);
	}
}

static void take_clock(struct tsdl_parser *parser, const struct tsdl_attributes *list)
{
	struct ctf_clock clock = { .name = tsdl_get_text(parser, list, "name") };
	__int128_t seconds = tsdl_get_number(parser, list, "offset_s", INT64_MIN, INT64_MAX, 0);
	__int128_t cycles = tsdl_get_number(parser, list, "offset", INT64_MIN, UINT64_MAX, 0);

	if (!clock.name)
		tsdl_fail_at(&parser->lexer, list->line, "the clock has no name");
	if (ctf_metadata_clock(parser->metadata, clock.name))
		tsdl_fail_at(&parser->lexer, list->line, "there is already a clock `%s`",
			     clock.name);
	if (parser->metadata->clock_count == CTF_MAX_FIELDS)
		tsdl_fail(&parser->lexer, "there are more than the limit of %d clocks",
			  CTF_MAX_FIELDS);
	clock.description = tsdl_get_text(parser, list, "description");
	clock.frequency = tsdl_get_number(parser, list, "freq", 1, UINT64_MAX, CTF_NS_PER_SECOND);
	clock.precision = get_unsigned(parser, list, "precision");
	clock.is_relative = !tsdl_get_boolean(parser, list, "absolute");
	tsdl_get_uuid(parser, list, clock.uuid);

	seconds += cycles / clock.frequency - (cycles % clock.frequency < 0);
	if (seconds < INT64_MIN || seconds > INT64_MAX)
		tsdl_fail_at(&parser->lexer, list->line, "the clock's offset is out of range");
	clock.offset_seconds = (int64_t)seconds;
	clock.offset_cycles = (cycles % clock.frequency + clock.frequency) % clock.frequency;
	*APPEND(parser->metadata, clocks, clock_count) = clock;
}

static void take_stream(struct tsdl_parser *parser, const struct tsdl_attributes *list)
{
	struct ctf_stream_plan *stream = APPEND(parser->metadata, streams, stream_count);

	stream->line = list->line;
	stream->class.id = get_unsigned(parser, list, "id");
	stream->class.packet_context = tsdl_get_structure(parser, list, "packet.context");
	stream->class.event_header = tsdl_get_structure(parser, list, "event.header");
	stream->class.event_context = tsdl_get_structure(parser, list, "event.context");
}

static void take_event(struct tsdl_parser *parser, const struct tsdl_attributes *list)
{
	struct ctf_event_plan *event = APPEND(parser->metadata, events, event_count);

	event->line = list->line;
	event->class.name = tsdl_get_text(parser, list, "name");
	if (!event->class.name)
		tsdl_fail_at(&parser->lexer, list->line, "the event has no name");
	event->class.id = get_unsigned(parser, list, "id");
	event->class.stream_id = get_unsigned(parser, list, "stream_id");
	event->names_its_stream = tsdl_attribute(parser, list, "stream_id");
	event->class.log_level =
		(int)tsdl_get_number(parser, list, "loglevel", INT_MIN, INT_MAX, CTF_NO_LOG_LEVEL);
	event->class.uri = tsdl_get_text(parser, list, "model.emf.uri");
	event->class.context = tsdl_get_structure(parser, list, "context");
	event->class.fields = tsdl_get_structure(parser, list, "fields");
}

bool tsdl_parse_block(struct tsdl_parser *parser)
{
	static const struct {
		const char *keyword;
		void (*take)(struct tsdl_parser *parser, const struct tsdl_attributes *list);
	} blocks[] = {
		{ "event", take_event }, { "stream", take_stream }, { "trace", take_trace },
		{ "env", take_env },	 { "clock", take_clock },   { "callsite", NULL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		struct tsdl_attributes list;

		if (!tsdl_accept(&parser->lexer, blocks[i].keyword))
			continue;
		list = tsdl_parse_attributes(parser);
		if (blocks[i].take)
			blocks[i].take(parser, &list);
		return true;
	}
	return false;
}
