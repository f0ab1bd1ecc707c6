#include "tools/ctf/tsdl/parse.h"

#include <limits.h>
#include <string.h>

#include "tools/common/alloc.h"
#include "tools/ctf/model/resolve.h"
#include "tools/ctf/tsdl/grammar.h"

struct parse_state {
	struct tsdl_parser parser;
	struct ctf_planner planner;
	const char *text;
	const char *valid_end;
	bool is_parsed;
};

static uint64_t get_unsigned(const struct tsdl_attributes *list, const char *name)
{
	return tsdl_get_number(list, name, 0, UINT64_MAX, 0);
}

static const char *copy_text(struct tsdl_parser *parser, const struct tsdl_attributes *list,
			     const char *name)
{
	return arena_strdup(&parser->metadata->arena, tsdl_get_text(list, name));
}

/* The blocks at the top level are in sections 7.4 and 8. Unknown attributes are ignored. */
static void set_trace(struct tsdl_parser *parser, const struct tsdl_attributes *list)
{
	struct ctf_metadata *metadata = parser->metadata;

	if (parser->has_trace)
		tsdl_fail_at(list->lexer, list->line, "there is already a trace block");
	parser->has_trace = true;
	/* Early tracers put their own version here, so any number will do. */
	get_unsigned(list, "major");
	get_unsigned(list, "minor");
	metadata->has_uuid = tsdl_get_uuid(list, metadata->uuid);
	metadata->packet_header = tsdl_get_structure(list, "packet.header");
	metadata->byte_order = tsdl_get_byte_order(list);
	if (metadata->byte_order == CTF_NATIVE)
		tsdl_fail_at(list->lexer, list->line, "the trace needs a byte_order of le or be");
}

static void add_env(struct tsdl_parser *parser, const struct tsdl_attributes *list)
{
	struct arena *arena = &parser->metadata->arena;

	for (size_t i = 0; i < list->count; i++) {
		const struct tsdl_value *value = &list->items[i];
		struct ctf_env_entry *entry = CTF_METADATA_APPEND(parser->metadata, env, env_count);

		entry->name = arena_strdup(arena, value->name);
		entry->text = arena_strdup(arena, value->text);
		if (!entry->text)
			entry->number =
				(int64_t)tsdl_number(&parser->lexer, value, INT64_MIN, UINT64_MAX);
	}
}

static void add_clock(struct tsdl_parser *parser, const struct tsdl_attributes *list)
{
	struct ctf_clock clock = { .name = copy_text(parser, list, "name") };
	__int128_t seconds = tsdl_get_number(list, "offset_s", INT64_MIN, INT64_MAX, 0);
	__int128_t cycles = tsdl_get_number(list, "offset", INT64_MIN, UINT64_MAX, 0);

	if (!clock.name)
		tsdl_fail_at(list->lexer, list->line, "the clock has no name");
	if (ctf_metadata_clock(parser->metadata, clock.name))
		tsdl_fail_at(list->lexer, list->line, "there is already a clock `%s`", clock.name);
	if (parser->metadata->clock_count == CTF_MAX_FIELDS)
		tsdl_fail(&parser->lexer, "there are more than the limit of %d clocks",
			  CTF_MAX_FIELDS);
	clock.description = copy_text(parser, list, "description");
	clock.frequency = tsdl_get_number(list, "freq", 1, UINT64_MAX, CTF_NS_PER_SECOND);
	clock.precision = get_unsigned(list, "precision");
	clock.is_relative = !tsdl_get_boolean(list, "absolute");
	tsdl_get_uuid(list, clock.uuid);

	seconds += cycles / clock.frequency - (cycles % clock.frequency < 0);
	if (seconds < INT64_MIN || seconds > INT64_MAX)
		tsdl_fail_at(list->lexer, list->line, "the clock's offset is out of range");
	clock.offset_seconds = (int64_t)seconds;
	clock.offset_cycles = (cycles % clock.frequency + clock.frequency) % clock.frequency;
	*CTF_METADATA_APPEND(parser->metadata, clocks, clock_count) = clock;
}

static void add_stream(struct tsdl_parser *parser, const struct tsdl_attributes *list)
{
	struct ctf_stream_plan *stream =
		CTF_METADATA_APPEND(parser->metadata, streams, stream_count);

	stream->line = list->line;
	stream->class.id = get_unsigned(list, "id");
	stream->class.packet_context = tsdl_get_structure(list, "packet.context");
	stream->class.event_header = tsdl_get_structure(list, "event.header");
	stream->class.event_context = tsdl_get_structure(list, "event.context");
}

static void add_event(struct tsdl_parser *parser, const struct tsdl_attributes *list)
{
	struct ctf_event_plan *event = CTF_METADATA_APPEND(parser->metadata, events, event_count);

	event->line = list->line;
	event->class.name = copy_text(parser, list, "name");
	if (!event->class.name)
		tsdl_fail_at(list->lexer, list->line, "the event has no name");
	event->class.id = get_unsigned(list, "id");
	event->class.stream_id = get_unsigned(list, "stream_id");
	event->has_stream_id = tsdl_attribute(list, "stream_id");
	event->class.log_level =
		(int)tsdl_get_number(list, "loglevel", INT_MIN, INT_MAX, CTF_NO_LOG_LEVEL);
	event->class.uri = copy_text(parser, list, "model.emf.uri");
	event->class.context = tsdl_get_structure(list, "context");
	event->class.fields = tsdl_get_structure(list, "fields");
}

/* Returns false if no block starts here. */
static bool parse_block(struct tsdl_parser *parser)
{
	static const struct {
		const char *keyword;
		void (*apply)(struct tsdl_parser *parser, const struct tsdl_attributes *list);
	} blocks[] = {
		{ "event", add_event }, { "stream", add_stream }, { "trace", set_trace },
		{ "env", add_env },	{ "clock", add_clock },	  { "callsite", NULL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		struct tsdl_attributes list;

		if (!tsdl_accept(&parser->lexer, blocks[i].keyword))
			continue;
		list = tsdl_parse_attributes(parser);
		if (blocks[i].apply)
			blocks[i].apply(parser, &list);
		return true;
	}
	return false;
}

static void parse_declarations(struct parse_state *state)
{
	struct tsdl_parser *parser = &state->parser;
	struct tsdl_lexer *lexer = &parser->lexer;

	tsdl_enter_scope(parser, NULL);
	for (tsdl_advance(lexer); lexer->token.kind != TSDL_END; tsdl_advance(lexer)) {
		const char *env = tsdl_is(lexer, "env") ? lexer->token.start : NULL;

		if (!parse_block(parser))
			tsdl_parse_declaration(parser, NULL);
		if (!tsdl_is(lexer, ";"))
			tsdl_fail_expecting(lexer, "`;`");
		state->valid_end = lexer->at;
		if (env) {
			parser->metadata->env_start = env - state->text;
			parser->metadata->env_end = lexer->at - state->text;
		}
	}
	state->is_parsed = true;
	if (!parser->has_trace)
		tsdl_fail(lexer, "there is no trace block");
}

/* The trace block and the clocks may come after the types that depend on them. */
static void complete_types(struct tsdl_parser *parser)
{
	for (const struct tsdl_type_node *node = parser->types; node; node = node->next) {
		struct ctf_type *type = node->type;

		if (type->byte_order == CTF_NATIVE)
			type->byte_order = parser->metadata->byte_order;
		if (type->kind == CTF_INTEGER && type->integer.clock &&
		    !ctf_metadata_clock(parser->metadata, type->integer.clock))
			tsdl_fail_at(&parser->lexer, node->line, "there is no clock `%s`",
				     type->integer.clock);
	}
}

static void check_references(struct tsdl_parser *parser)
{
	for (const struct tsdl_type_node *node = parser->types; node; node = node->next) {
		const struct ctf_type *type = node->type;
		const char *path;

		if (!type->reference || type->reference->is_resolved)
			continue;
		path = type->kind == CTF_ARRAY ? type->array.length_field : type->compound.tag;
		if (ctf_scope_of_path(path, NULL) == CTF_NO_SCOPE)
			tsdl_fail_at(&parser->lexer, type->reference->line,
				     "`%s` is not a field that comes earlier", path);
	}
}

static void parse_and_resolve(struct parse_state *state)
{
	if (setjmp(state->parser.lexer.error.handler))
		return;
	parse_declarations(state);
	complete_types(&state->parser);
	state->planner.line = state->parser.lexer.token.line;
	ctf_resolve(&state->planner);
	check_references(&state->parser);
}

/* Whether the error only means that the text ends too soon. */
static bool is_truncated(const struct parse_state *state)
{
	const struct tsdl_lexer *lexer = &state->parser.lexer;

	if (state->is_parsed)
		return !state->parser.has_trace;
	/* The last character may be part of a token, as in `0x`. A semicolon is always whole. */
	return lexer->end - lexer->at <= 1 && !tsdl_is(lexer, ";");
}

struct ctf_metadata *tsdl_parse(const char *text, size_t length, struct ctf_parse_error *error)
{
	struct ctf_metadata *metadata = xcalloc(1, sizeof(*metadata));
	const char *null = memchr(text, 0, length);
	struct parse_state state = { .parser.metadata = metadata, .text = text, .valid_end = text };
	struct tsdl_lexer *lexer = &state.parser.lexer;

	lexer->at = text;
	lexer->end = null ? null : text + length;
	lexer->line = 1;
	state.planner = ctf_planner_start(metadata, &lexer->error, length);
	parse_and_resolve(&state);
	*error = (struct ctf_parse_error){ lexer->error.message, .line = lexer->error.line };
	error->is_truncated = error->message && is_truncated(&state);
	if (null && (!error->message || lexer->at == null))
		ctf_blame_null(error, text, null, length);
	error->valid_length = state.valid_end - text;

	while (state.parser.depth)
		tsdl_leave_scope(&state.parser);
	arena_free(&lexer->scratch);
	return ctf_planner_finish(&state.planner, !error->message);
}
