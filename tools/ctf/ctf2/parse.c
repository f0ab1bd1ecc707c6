#include "tools/ctf/ctf2/parse.h"

#include <inttypes.h>
#include <uuid/uuid.h>

#include "tools/common/buffer.h"
#include "tools/ctf/ctf2/field-class.h"
#include "tools/ctf/model/resolve.h"

struct parse_state {
	struct ctf2_parser parser;
	struct ctf_planner planner;
	struct dictionary stream_ids;
	struct buffer types_around_env;
	const char *text;
	const char *end;
	const char *valid_end;
	bool stops_after_env;
	bool has_preamble;
	bool has_trace;
	bool is_truncated;
};

static uint64_t get_unsigned(struct ctf2_parser *parser, const struct ctf2_json *object,
			     const char *key)
{
	return ctf2_number(parser, ctf2_find(object, key), 0, UINT64_MAX, 0);
}

static const char *get_text(struct ctf2_parser *parser, const struct ctf2_json *object,
			    const char *key)
{
	return ctf2_text(parser, ctf2_find(object, key));
}

static const struct ctf_type *get_structure(struct ctf2_parser *parser,
					    const struct ctf2_json *fragment, const char *key)
{
	const struct ctf2_json *class = ctf2_find(fragment, key);
	const struct ctf_type *type = class ? ctf2_parse_field_class(parser, class) : NULL;

	if (type && type->kind != CTF_STRUCT)
		ctf2_fail(parser, "%s must be a structure", key);
	return type;
}

static void set_preamble(struct parse_state *state, const struct ctf2_json *fragment)
{
	struct ctf2_parser *parser = &state->parser;
	const struct ctf2_json *uuid = ctf2_as(parser, ctf2_find(fragment, "uuid"), CTF2_ARRAY);

	if (state->has_preamble)
		ctf2_fail(parser, "there is already a preamble");
	state->has_preamble = true;
	if (ctf2_as(parser, ctf2_require(parser, fragment, "version"), CTF2_INTEGER)->number != 2)
		ctf2_fail(parser, "the version is not 2, and lttctf reads no later one");
	if (uuid && uuid->count != CTF_UUID_SIZE)
		ctf2_fail(parser, "uuid must have %d bytes", CTF_UUID_SIZE);
	parser->metadata->has_uuid = uuid;
	for (size_t i = 0; uuid && i < CTF_UUID_SIZE; i++)
		parser->metadata->uuid[i] = ctf2_number(parser, &uuid->items[i], 0, UINT8_MAX, 0);
}

static void add_alias(struct parse_state *state, const struct ctf2_json *fragment)
{
	struct ctf2_parser *parser = &state->parser;
	const char *name =
		ctf2_as(parser, ctf2_require(parser, fragment, "name"), CTF2_STRING)->text;
	const struct ctf_type *type =
		ctf2_parse_field_class(parser, ctf2_require(parser, fragment, "field-class"));
	const struct ctf_type **alias =
		dictionary_get(&parser->aliases, name, strlen(name), sizeof(void *));

	if (*alias)
		ctf2_fail(parser, "there is already an alias `%.100s`", name);
	*alias = type;
}

static void set_trace(struct parse_state *state, const struct ctf2_json *fragment)
{
	struct ctf2_parser *parser = &state->parser;
	struct ctf_metadata *metadata = parser->metadata;
	const struct ctf2_json *env =
		ctf2_as(parser, ctf2_find(fragment, "environment"), CTF2_OBJECT);

	if (state->has_trace || metadata->stream_count)
		ctf2_fail(parser, "there may be one trace class, before the data stream classes");
	state->has_trace = true;
	state->planner.line = parser->line;
	metadata->packet_header = get_structure(parser, fragment, "packet-header-field-class");
	if (env && env->count > CTF_MAX_FIELDS)
		ctf2_fail(parser, "environment has more than the limit of %d entries",
			  CTF_MAX_FIELDS);
	for (size_t i = 0; env && i < env->count; i++) {
		const struct ctf2_json *value = &env->items[i];
		struct ctf_env_entry *entry = CTF_METADATA_APPEND(metadata, env, env_count);

		entry->name = arena_strdup(&metadata->arena, value->key);
		if (value->kind == CTF2_INTEGER)
			entry->number = (int64_t)value->number;
		else
			entry->text = ctf2_text(parser, value);
	}
}

static void set_origin(struct ctf2_parser *parser, struct ctf_clock *clock,
		       const struct ctf2_json *origin)
{
	clock->is_relative = !origin || origin->kind == CTF2_OBJECT;
	if (!clock->is_relative) {
		ctf2_choose(parser, origin, (const char *const[]){ "unix-epoch", NULL }, 0);
	} else if (origin) {
		clock->origin_namespace = get_text(parser, origin, "namespace");
		clock->origin_name = ctf2_text(parser, ctf2_require(parser, origin, "name"));
		clock->origin_uid = ctf2_text(parser, ctf2_require(parser, origin, "uid"));
	}
}

static void add_clock(struct parse_state *state, const struct ctf2_json *fragment)
{
	struct ctf2_parser *parser = &state->parser;
	struct ctf_clock clock = { .name = ctf2_text(parser,
						     ctf2_require(parser, fragment, "id")) };
	const struct ctf2_json *offset =
		ctf2_as(parser, ctf2_find(fragment, "offset-from-origin"), CTF2_OBJECT);

	if (ctf_metadata_clock(parser->metadata, clock.name))
		ctf2_fail(parser, "there is already a clock `%.100s`", clock.name);
	if (parser->metadata->clock_count == CTF_MAX_FIELDS)
		ctf2_fail(parser, "there are more than the limit of %d clocks", CTF_MAX_FIELDS);
	clock.description = get_text(parser, fragment, "description");
	clock.frequency =
		ctf2_number(parser, ctf2_require(parser, fragment, "frequency"), 1, UINT64_MAX, 0);
	clock.precision = get_unsigned(parser, fragment, "precision");
	clock.offset_seconds =
		(int64_t)ctf2_number(parser, ctf2_find(offset, "seconds"), INT64_MIN, INT64_MAX, 0);
	clock.offset_cycles =
		ctf2_number(parser, ctf2_find(offset, "cycles"), 0, clock.frequency - 1, 0);
	/* A uid may be any text, and is kept only if it is a UUID. */
	uuid_parse(get_text(parser, fragment, "uid") ?: "", clock.uuid);
	set_origin(parser, &clock, ctf2_find(fragment, "origin"));
	*CTF_METADATA_APPEND(parser->metadata, clocks, clock_count) = clock;
}

static void add_stream(struct parse_state *state, const struct ctf2_json *fragment)
{
	struct ctf2_parser *parser = &state->parser;
	struct ctf_stream_plan *stream =
		CTF_METADATA_APPEND(parser->metadata, streams, stream_count);
	const char *clock = get_text(parser, fragment, "default-clock-class-id");

	stream->line = parser->line;
	stream->class = (struct ctf_stream_class){
		get_unsigned(parser, fragment, "id"),
		get_structure(parser, fragment, "packet-context-field-class"),
		get_structure(parser, fragment, "event-record-header-field-class"),
		get_structure(parser, fragment, "event-record-common-context-field-class"),
		clock ? ctf_metadata_clock(parser->metadata, clock) : NULL,
	};
	if (clock && !stream->class.clock)
		ctf2_fail(parser, "there is no clock `%.100s`", clock);
	*DICTIONARY_GET(&state->stream_ids, bool, stream->class.id) = true;
}

/* LTTng and babeltrace2 each use their own namespace for the same attributes. */
static const char *event_attribute(const struct ctf2_json *fragment, const char *key)
{
	const struct ctf2_json *value =
		ctf2_attribute(fragment, CTF2_LTTNG_NAMESPACE, key, CTF2_STRING) ?:
			ctf2_attribute(fragment, "babeltrace.org,2020", key, CTF2_STRING);

	return value ? value->text : NULL;
}

static int get_log_level(const struct ctf2_json *fragment)
{
	const struct ctf2_json *own =
		ctf2_attribute(fragment, CTF2_OWN_NAMESPACE, "log-level", CTF2_INTEGER);
	const char *name = event_attribute(fragment, "log-level");

	for (int level = 0; name && ctf2_log_levels[level]; level++) {
		if (strcmp(name, ctf2_log_levels[level]) == 0)
			return level;
	}
	return own && own->number == (int)own->number ? (int)own->number : CTF_NO_LOG_LEVEL;
}

static void add_event(struct parse_state *state, const struct ctf2_json *fragment)
{
	struct ctf2_parser *parser = &state->parser;
	struct arena *arena = &parser->metadata->arena;
	struct ctf_event_plan *event = CTF_METADATA_APPEND(parser->metadata, events, event_count);
	struct ctf_event_class *class = &event->class;
	char name[32];

	event->line = parser->line;
	event->has_stream_id = true;
	class->id = get_unsigned(parser, fragment, "id");
	class->stream_id = get_unsigned(parser, fragment, "data-stream-class-id");
	if (!DICTIONARY_FIND(&state->stream_ids, class->stream_id))
		ctf2_fail(parser, "there is no stream with id %" PRIu64, class->stream_id);
	class->name = get_text(parser, fragment, "name") ?:
			      arena_text(arena, name, sprintf(name, "#%" PRIu64, class->id));
	class->log_level = get_log_level(fragment);
	class->uri = arena_strdup(arena, event_attribute(fragment, "emf-uri"));
	class->context = get_structure(parser, fragment, "specific-context-field-class");
	class->fields = get_structure(parser, fragment, "payload-field-class");
}

/* Any text will do that differs whenever the values do. */
static void describe(struct buffer *out, const struct ctf2_json *value)
{
	const char *text = value->text ?: "";

	out->size += sprintf(buffer_reserve(out, 128), "%d %zu %zu %zu %d %" PRIu64 " ",
			     value->kind, value->count, strlen(value->key), strlen(text),
			     value->number < 0, (uint64_t)value->number);
	buffer_add_text(out, value->key);
	buffer_add_text(out, text);
	for (size_t i = 0; i < value->count; i++)
		describe(out, &value->items[i]);
}

/* Traces that differ only in their identity and environment can share their types. */
static void note_types(struct parse_state *state, const struct ctf2_json *fragment, const char *end)
{
	struct ctf_metadata *metadata = state->parser.metadata;
	const struct ctf2_json *header = ctf2_find(fragment, "packet-header-field-class");
	struct buffer *out = &state->types_around_env;

	buffer_add_byte(out, metadata->has_uuid ? 'u' : '-');
	if (header)
		describe(out, header);
	metadata->types_around_env = arena_text(&metadata->arena, out->data, out->size);
	metadata->env_end = end - state->text;
}

static void parse_fragment(struct parse_state *state, const struct ctf2_json *fragment,
			   const char *end)
{
	static const char *const types[] = {
		"event-record-class", "data-stream-class", "clock-class", "trace-class",
		"field-class-alias",  "preamble",	   NULL,
	};
	static void (*const apply[])(struct parse_state *, const struct ctf2_json *) = {
		add_event, add_stream, add_clock, set_trace, add_alias, set_preamble,
	};
	struct ctf2_parser *parser = &state->parser;
	int type = ctf2_choose(parser, ctf2_require(parser, fragment, "type"), types, 0);

	if (!state->has_preamble && apply[type] != set_preamble)
		ctf2_fail(parser, "the first fragment must be a preamble");
	ctf2_check_object(parser, fragment);
	apply[type](state, fragment);
	if (apply[type] == set_trace && !parser->aliases.count && !parser->metadata->clock_count)
		note_types(state, fragment, end);
}

static const char *next_separator(const char *at, const char *end)
{
	return memchr(at, CTF2_SEPARATOR, end - at) ?: end;
}

static void parse_fragments(struct parse_state *state)
{
	struct ctf2_parser *parser = &state->parser;
	const char *at = next_separator(state->text, state->end);
	const char *end;

	parser->line = 1 + ctf_count_lines(state->text, at - state->text);
	for (; at < state->end; state->valid_end = at = end) {
		const struct ctf2_json *fragment;

		end = next_separator(++at, state->end);
		/* RFC 7464 lets separators repeat. */
		if (at == end && end < state->end)
			continue;
		arena_free(&parser->scratch);
		parser->scratch = (struct arena){ 0 };
		fragment = ctf2_json_parse(parser, at, end - at);
		if (!fragment) {
			state->is_truncated = end == state->end;
			ctf2_fail(parser, "the fragment ends before its JSON does");
		}
		parse_fragment(state, fragment, end);
		if (state->stops_after_env && (state->has_trace || parser->metadata->stream_count))
			return;
		parser->line += ctf_count_lines(at, end - at);
	}
}

static void parse_and_resolve(struct parse_state *state)
{
	struct ctf_metadata *metadata = state->parser.metadata;

	if (setjmp(state->parser.error.handler))
		return;
	parse_fragments(state);
	if (state->stops_after_env)
		return;
	state->is_truncated = !metadata->stream_count;
	if (state->is_truncated)
		ctf2_fail(&state->parser, "there is no data stream class");
	/* The array of clocks may have moved. */
	for (size_t i = 0; i < metadata->stream_count; i++) {
		const struct ctf_clock **clock = &metadata->streams[i].class.clock;

		*clock = *clock ? ctf_metadata_clock(metadata, (*clock)->name) : NULL;
	}
	ctf_resolve(&state->planner);
}

static struct ctf_metadata *parse(const char *text, size_t length, bool stops_after_env,
				  struct ctf_parse_error *error)
{
	struct ctf_metadata *metadata = xcalloc(1, sizeof(*metadata));
	const char *null = memchr(text, 0, length);
	struct parse_state state = { .parser.metadata = metadata,
				     .text = text,
				     .end = null ?: text + length,
				     .valid_end = text,
				     .stops_after_env = stops_after_env };

	metadata->is_ctf2 = true;
	state.planner = ctf_planner_start(metadata, &state.parser.error, length);
	parse_and_resolve(&state);
	*error = (struct ctf_parse_error){ state.parser.error.message, state.parser.error.line,
					   state.is_truncated, state.valid_end - text };
	if (null && (!error->message || error->is_truncated))
		ctf_blame_null(error, text, null, length);

	arena_free(&state.parser.scratch);
	dictionary_free(&state.parser.aliases);
	dictionary_free(&state.stream_ids);
	free(state.types_around_env.data);
	return ctf_planner_finish(&state.planner, !error->message);
}

struct ctf_metadata *ctf2_parse(const char *text, size_t length, struct ctf_parse_error *error)
{
	return parse(text, length, false, error);
}

struct ctf_metadata *ctf2_parse_env(const char *text, size_t length)
{
	struct ctf_parse_error error;
	struct ctf_metadata *metadata = parse(text, length, true, &error);

	free(error.message);
	if (metadata && metadata->env_end)
		return metadata;
	ctf_metadata_free(metadata);
	return NULL;
}
