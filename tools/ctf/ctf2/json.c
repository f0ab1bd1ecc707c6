#include "tools/ctf/ctf2/json.h"

#include <inttypes.h>

#include "tools/common/alloc.h"
#include "tools/common/library.h"

/* A structure takes three levels, and the innermost field's ranges and attributes some more. */
#define MAX_DEPTH (3 * CTF_MAX_NESTING + 32)

void ctf2_fail(struct ctf2_parser *parser, const char *format, ...)
{
	const char *member = parser->member;
	va_list arguments;
	const char *copy;
	char *message;

	va_start(arguments, format);
	message = xformat_list(format, arguments);
	va_end(arguments);
	copy = arena_strdup(&parser->scratch, message);
	free(message);
	if (member)
		ctf_fail(&parser->error, parser->line, "in the field `%.100s`, %s", member, copy);
	ctf_fail(&parser->error, parser->line, "%s", copy);
}

#if WITH_JSON_C
#include <json-c/json.h>

/* clang-format off */
#define EACH_FUNCTION(X) \
	X(get_type) X(get_int64) X(get_uint64) X(get_string) X(array_length) X(array_get_idx) \
	X(object_length) X(iter_begin) X(iter_next) X(iter_peek_name) X(iter_peek_value)
#define DECLARE(name) __typeof__(&json_object_##name) name; /* NOLINT(bugprone-macro-parentheses) */
#define LOAD(name) .name = FROM(JSON, json_object_##name),
/* clang-format on */

/* Those that are called for each value are looked up once. */
struct functions {
	EACH_FUNCTION(DECLARE)
};

/* With a copy in an arena, an error can end the parsing from anywhere. */
static struct ctf2_json copy_value(const struct functions *json, struct arena *arena,
				   struct json_object *value, const char *key)
{
	struct ctf2_json copy = { .key = key, .kind = value ? CTF2_OTHER : CTF2_NULL };
	enum json_type type = json->get_type(value);
	struct json_object_iterator member;
	struct ctf2_json *items;

	if (type == json_type_int) {
		copy.kind = CTF2_INTEGER;
		copy.number = json->get_int64(value);
		if (copy.number == INT64_MAX)
			copy.number = json->get_uint64(value);
	} else if (type == json_type_string) {
		copy.kind = CTF2_STRING;
		copy.text = arena_strdup(arena, json->get_string(value));
	} else if (type == json_type_array) {
		copy.kind = CTF2_ARRAY;
		copy.count = json->array_length(value);
		copy.items = items = arena_alloc(arena, copy.count * sizeof(*items));
		for (size_t i = 0; i < copy.count; i++)
			items[i] = copy_value(json, arena, json->array_get_idx(value, i), key);
	} else if (type == json_type_object) {
		copy.kind = CTF2_OBJECT;
		copy.count = json->object_length(value);
		copy.items = items = arena_alloc(arena, copy.count * sizeof(*items));
		member = json->iter_begin(value);
		for (size_t i = 0; i < copy.count; i++, json->iter_next(&member))
			items[i] = copy_value(json, arena, json->iter_peek_value(&member),
					      arena_strdup(arena, json->iter_peek_name(&member)));
	}
	return copy;
}

static const struct ctf2_json *parse_loaded(struct ctf2_parser *parser, const char *text,
					    size_t length)
{
	const struct functions json = { EACH_FUNCTION(LOAD) };
	struct json_tokener *tokener = must_have(FROM(JSON, json_tokener_new_ex)(MAX_DEPTH));
	enum json_tokener_error error;
	struct json_object *value;
	struct ctf2_json copy;
	size_t end;

	FROM(JSON, json_tokener_set_flags)(tokener, JSON_TOKENER_STRICT);
	value = FROM(JSON, json_tokener_parse_ex)(tokener, text, (int)length);
	error = FROM(JSON, json_tokener_get_error)(tokener);
	end = FROM(JSON, json_tokener_get_parse_end)(tokener);
	copy = copy_value(&json, &parser->scratch, value, "a fragment");
	FROM(JSON, json_object_put)(value);
	FROM(JSON, json_tokener_free)(tokener);
	if (error == json_tokener_success)
		return arena_copy(&parser->scratch, &copy, sizeof(copy));
	if (error == json_tokener_continue)
		return NULL;
	parser->line += ctf_count_lines(text, end < length ? end : length);
	if (error == json_tokener_error_depth)
		ctf2_fail(parser, "types nest deeper than the limit of %d", CTF_MAX_NESTING);
	ctf2_fail(parser, "the JSON is not valid: %s", FROM(JSON, json_tokener_error_desc)(error));
}
#else
#define parse_loaded(parser, text, length) NULL
#endif

const struct ctf2_json *ctf2_json_parse(struct ctf2_parser *parser, const char *text, size_t length)
{
	const char *problem = library_load(LIBRARY_JSON);
	size_t values = 0;

	if (problem)
		ctf2_fail(parser, "the metadata is of CTF 2, but %s", problem);
	for (size_t i = 0; length > CTF_MAX_JSON_VALUES && i < length; i++)
		values += text[i] == ',' || text[i] == '{' || text[i] == '[';
	if (values > CTF_MAX_JSON_VALUES)
		ctf2_fail(parser, "the fragment has more than the limit of %d values",
			  CTF_MAX_JSON_VALUES);
	return parse_loaded(parser, text, length);
}

const struct ctf2_json *ctf2_find(const struct ctf2_json *object, const char *key)
{
	for (size_t i = 0; object && object->kind == CTF2_OBJECT && i < object->count; i++) {
		if (strcmp(object->items[i].key, key) == 0)
			return &object->items[i];
	}
	return NULL;
}

const struct ctf2_json *ctf2_require(struct ctf2_parser *parser, const struct ctf2_json *object,
				     const char *key)
{
	const struct ctf2_json *value = ctf2_find(ctf2_as(parser, object, CTF2_OBJECT), key);

	if (!value)
		ctf2_fail(parser, "%.100s lacks its %s", object->key, key);
	return value;
}

const struct ctf2_json *ctf2_as(struct ctf2_parser *parser, const struct ctf2_json *value,
				enum ctf2_json_kind kind)
{
	static const char *const kinds[] = { [CTF2_INTEGER] = "an integer",
					     [CTF2_STRING] = "a string",
					     [CTF2_ARRAY] = "an array",
					     [CTF2_OBJECT] = "an object" };

	if (value && value->kind != kind)
		ctf2_fail(parser, "%.100s needs %s here", value->key, kinds[kind]);
	return value;
}

const char *ctf2_text(struct ctf2_parser *parser, const struct ctf2_json *value)
{
	if (!value)
		return NULL;
	return arena_strdup(&parser->metadata->arena, ctf2_as(parser, value, CTF2_STRING)->text);
}

__int128_t ctf2_number(struct ctf2_parser *parser, const struct ctf2_json *value, __int128_t lowest,
		       __int128_t highest, __int128_t absent)
{
	if (!ctf2_as(parser, value, CTF2_INTEGER))
		return absent;
	if (value->number < lowest || value->number > highest)
		ctf2_fail(parser, "%.100s must be from %" PRId64 " to %" PRIu64, value->key,
			  (int64_t)lowest, (uint64_t)highest);
	return value->number;
}

int ctf2_choose(struct ctf2_parser *parser, const struct ctf2_json *value, const char *const *words,
		int absent)
{
	if (!ctf2_as(parser, value, CTF2_STRING))
		return absent;
	for (int i = 0; words[i]; i++) {
		if (strcmp(value->text, words[i]) == 0)
			return i;
	}
	ctf2_fail(parser, "%s cannot be `%.100s`", value->key, value->text);
}

/* An extension may change how data is stored, so a reader must refuse one that it lacks (5.1). */
void ctf2_check_object(struct ctf2_parser *parser, const struct ctf2_json *object)
{
	const struct ctf2_json *all = ctf2_find(ctf2_as(parser, object, CTF2_OBJECT), "extensions");

	ctf2_as(parser, ctf2_find(object, "attributes"), CTF2_OBJECT);
	for (size_t i = 0; ctf2_as(parser, all, CTF2_OBJECT) && i < all->count; i++) {
		const struct ctf2_json *namespace = ctf2_as(parser, &all->items[i], CTF2_OBJECT);

		if (namespace->count)
			ctf2_fail(
				parser,
				"the trace needs the extension `%.100s` of `%.100s`, which lttctf lacks; have the tracer leave it out",
				namespace->items->key, namespace->key);
	}
}

const struct ctf2_json *ctf2_attribute(const struct ctf2_json *object, const char *namespace,
				       const char *key, enum ctf2_json_kind kind)
{
	const struct ctf2_json *value =
		ctf2_find(ctf2_find(ctf2_find(object, "attributes"), namespace), key);

	return value && value->kind == kind ? value : NULL;
}
