#include "tools/ctf/model/metadata.h"

#include <string.h>

#include "tools/common/alloc.h"
#include "tools/ctf/model/bits.h"
#include "tools/ctf/model/resolve.h"
#include "tools/ctf/tsdl/parser.h"

struct job {
	struct tsdl_parser parser;
	struct ctf_planner planner;
	const char *text;
	const char *sound_end;
	bool is_parsed;
};

static void parse_declarations(struct job *job)
{
	struct tsdl_parser *parser = &job->parser;
	struct tsdl_lexer *lexer = &parser->lexer;

	tsdl_enter_scope(parser, NULL);
	for (tsdl_advance(lexer); lexer->token.kind != TSDL_END; tsdl_advance(lexer)) {
		const char *env = tsdl_is(lexer, "env") ? lexer->token.start : NULL;

		if (!tsdl_parse_block(parser))
			tsdl_parse_declaration(parser, NULL);
		if (!tsdl_is(lexer, ";"))
			tsdl_fail_expecting(lexer, "`;`");
		job->sound_end = lexer->at;
		if (env) {
			parser->metadata->env_start = env - job->text;
			parser->metadata->env_end = lexer->at - job->text;
		}
	}
	job->is_parsed = true;
	if (!parser->has_trace)
		tsdl_fail(lexer, "there is no trace block");
}

/* The trace block and the clocks may come after the types that depend on them. */
static void complete_types(struct tsdl_parser *parser)
{
	for (const struct tsdl_made_type *made = parser->types; made; made = made->next) {
		struct ctf_type *type = made->type;

		if (type->byte_order == CTF_NATIVE)
			type->byte_order = parser->metadata->byte_order;
		if (type->kind == CTF_INTEGER && type->integer.clock &&
		    !ctf_metadata_clock(parser->metadata, type->integer.clock))
			tsdl_fail_at(&parser->lexer, made->line, "there is no clock `%s`",
				     type->integer.clock);
	}
}

static void check_references(struct tsdl_parser *parser)
{
	for (const struct tsdl_made_type *made = parser->types; made; made = made->next) {
		const struct ctf_type *type = made->type;
		const char *path;

		if (!type->reference || type->reference->is_resolved)
			continue;
		path = type->kind == CTF_ARRAY ? type->array.length_field : type->compound.tag;
		if (ctf_scope_of_path(path, NULL) == CTF_NO_SCOPE)
			tsdl_fail_at(&parser->lexer, type->reference->line,
				     "`%s` is not a field that comes earlier", path);
	}
}

static bool run(struct job *job)
{
	if (setjmp(job->parser.lexer.error.handler))
		return false;
	parse_declarations(job);
	complete_types(&job->parser);
	job->planner.line = job->parser.lexer.token.line;
	ctf_link(&job->planner);
	check_references(&job->parser);
	return true;
}

/* Whether more text could have put the error right. */
static bool breaks_off(const struct job *job)
{
	const struct tsdl_lexer *lexer = &job->parser.lexer;

	if (job->is_parsed)
		return !job->parser.has_trace;
	/* The last character may be part of a token, as in `0x`. Nothing can join a semicolon. */
	return lexer->end - lexer->at <= 1 && !tsdl_is(lexer, ";");
}

static unsigned int count_lines(const char *text, const char *end)
{
	unsigned int lines = 1;

	for (; text < end; text++)
		lines += *text == '\n';
	return lines;
}

struct ctf_metadata *ctf_metadata_parse(const char *text, size_t length,
					struct ctf_metadata_error *error)
{
	struct ctf_metadata *metadata = xcalloc(1, sizeof(*metadata));
	const char *null = memchr(text, 0, length);
	struct job job = { .parser.metadata = metadata, .text = text, .sound_end = text };
	struct tsdl_lexer *lexer = &job.parser.lexer;

	lexer->at = text;
	lexer->end = null ? null : text + length;
	lexer->line = 1;
	job.planner = (struct ctf_planner){ .metadata = metadata, .error = &lexer->error };
	*error = (struct ctf_metadata_error){ 0 };
	if (!run(&job))
		*error = (struct ctf_metadata_error){ lexer->error.message,
						      .line = lexer->error.line };
	error->breaks_off = error->message && breaks_off(&job);
	if (null && (!error->message || lexer->at == null)) {
		free(error->message);
		error->message = xstrdup("the text has a null character");
		error->line = count_lines(text, null);
		/* A crash can leave zeros where the end of the text should be. */
		error->breaks_off = bytes_are_zeros(null, text + length - null);
	}
	error->sound_length = job.sound_end - text;

	while (job.parser.depth)
		tsdl_leave_scope(&job.parser);
	arena_free(&lexer->scratch);
	arena_free(&job.planner.scratch);
	free(job.planner.steps);
	if (!error->message)
		return metadata;
	ctf_metadata_free(metadata);
	return NULL;
}

void ctf_metadata_free(struct ctf_metadata *metadata)
{
	if (metadata)
		arena_free(&metadata->arena);
	free(metadata);
}

const struct ctf_env_entry *ctf_metadata_env(const struct ctf_metadata *metadata, const char *name)
{
	for (size_t i = metadata->env_count; i--;) {
		if (strcmp(metadata->env[i].name, name) == 0)
			return &metadata->env[i];
	}
	return NULL;
}

const struct ctf_clock *ctf_metadata_clock(const struct ctf_metadata *metadata, const char *name)
{
	for (size_t i = 0; i < metadata->clock_count; i++) {
		if (strcmp(metadata->clocks[i].name, name) == 0)
			return &metadata->clocks[i];
	}
	return NULL;
}

static int compare_with_stream(const void *id, const void *stream)
{
	return ctf_compare(*(const uint64_t *)id,
			   ((const struct ctf_stream_plan *)stream)->class.id);
}

static int compare_with_event(const void *id, const void *event)
{
	return ctf_compare(*(const uint64_t *)id, ((const struct ctf_event_plan *)event)->class.id);
}

const struct ctf_stream_plan *ctf_metadata_stream(const struct ctf_metadata *metadata, uint64_t id)
{
	return bsearch(&id, metadata->streams, metadata->stream_count, sizeof(*metadata->streams),
		       compare_with_stream);
}

const struct ctf_event_plan *ctf_stream_plan_event(const struct ctf_stream_plan *stream,
						   uint64_t id)
{
	if (!stream->event_count)
		return NULL;
	return bsearch(&id, stream->events, stream->event_count, sizeof(*stream->events),
		       compare_with_event);
}

bool ctf_stream_plan_uses(const struct ctf_stream_plan *stream, int index)
{
	for (size_t i = 0; i < ARRAY_SIZE(stream->packet_fields); i++) {
		if (stream->packet_fields[i] == index)
			return true;
	}
	return false;
}

bool ctf_stream_plan_has_origin_at(const struct ctf_stream_plan *stream, struct ctf_place place)
{
	const struct ctf_place origin[] = { stream->pid, stream->tid, stream->procname,
					    stream->hostname };

	for (size_t i = 0; i < ARRAY_SIZE(origin); i++) {
		if (origin[i].scope == place.scope && origin[i].index == place.index)
			return true;
	}
	return false;
}
