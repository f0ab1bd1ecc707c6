#include "tools/suppress/file.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/common/units.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define SPACES " \t\r\v\f"

struct parser {
	struct suppressions *all;
	const char *path;
	char *rest;
	size_t number; /* of the line */
	char *line; /* NULL at the end */
};

static char *trim(char *text)
{
	size_t length;

	text += strspn(text, SPACES);
	for (length = strlen(text); length && strchr(SPACES, text[length - 1]);)
		text[--length] = '\0';
	return text;
}

static bool next_line(struct parser *parser)
{
	while ((parser->line = strsep(&parser->rest, "\n"))) {
		parser->number++;
		parser->line = trim(parser->line);
		if (*parser->line && *parser->line != '#')
			return true;
	}
	return false;
}

static bool line_is(const struct parser *parser, const char *text)
{
	return parser->line && strcmp(parser->line, text) == 0;
}

/* What follows "WORD:" on the line, or NULL. */
static char *value_of(const struct parser *parser, const char *word)
{
	char *after =
		strncasecmp(parser->line, word, strlen(word)) ? NULL : parser->line + strlen(word);

	after = after ? after + strspn(after, SPACES) : NULL;
	return after && *after == ':' ? trim(after + 1) : NULL;
}

static char *refuse(const struct parser *parser, const char *expected)
{
	return xformat("%s:%zu: cannot read \"%.100s\"; expected %s", parser->path, parser->number,
		       parser->line, expected);
}

static bool list_has(const char *list, const char *word)
{
	char *copy = xstrdup(list);
	bool has = false;

	for (char *rest = copy; rest && !has;)
		has = strcasecmp(trim(strsep(&rest, ",")), word) == 0;
	free(copy);
	return has;
}

static char *read_kinds(const struct parser *parser, const char *list, unsigned int *kinds)
{
	static const struct {
		const char *name;
		unsigned int kinds;
	} names[] = {
		{ "definite", SUPPRESS_DEFINITE }, { "indirect", SUPPRESS_INDIRECT },
		{ "possible", SUPPRESS_POSSIBLE }, { "reachable", SUPPRESS_REACHABLE },
		{ "all", SUPPRESS_ALL },	   { "none", 0 },
	};
	char *copy = xstrdup(list);
	size_t i = 0;

	*kinds = 0;
	for (char *rest = copy; rest && i < ARRAY_SIZE(names);) {
		const char *word = trim(strsep(&rest, ","));

		for (i = 0; i < ARRAY_SIZE(names) && strcasecmp(word, names[i].name) != 0;)
			i++;
		*kinds |= i < ARRAY_SIZE(names) ? names[i].kinds : 0;
	}
	free(copy);
	return i < ARRAY_SIZE(names) ?
		       NULL :
		       refuse(parser,
			      "all, none, or some of definite, indirect, possible and reachable");
}

/* Only * and ? are special to valgrind. */
static const char *make_glob(struct arena *arena, const char *text, size_t length)
{
	struct buffer glob = { 0 };
	const char *copy;

	for (size_t i = 0; i < length; i++) {
		if (text[i] == '[' || text[i] == '\\')
			buffer_add_byte(&glob, '\\');
		buffer_add_byte(&glob, text[i]);
	}
	copy = arena_text(arena, glob.data ?: "", glob.size);
	free(glob.data);
	return copy;
}

static char *read_frame(const struct parser *parser, struct frame_pattern *frame)
{
	/* A function's symbol version is left out, since it changes with the library. */
	static const struct {
		const char *word;
		const char *ends;
	} types[] = {
		[MATCH_FUNCTION] = { "fun", "@" },
		[MATCH_OBJECT] = { "obj", "" },
		[MATCH_SOURCE] = { "src", ":" },
	};

	*frame = (struct frame_pattern){ .type = MATCH_ANY_FRAMES };
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		const char *value = value_of(parser, types[i].word);
		size_t length = value ? strcspn(value, types[i].ends) : 0;

		if (!value)
			continue;
		frame->type = i;
		frame->glob = make_glob(&parser->all->arena, value, length);
		if (value[length] == ':' &&
		    !parse_count(value + length + 1, UINT32_MAX, &frame->line))
			return refuse(parser, "src:FILE or src:FILE:LINE");
		return NULL;
	}
	return line_is(parser, "...") ? NULL : refuse(parser, "fun:, obj:, src:, ... or }");
}

static char *read_frames(struct parser *parser, struct suppression *entry)
{
	bool names_a_frame = false;
	char *error = NULL;

	while (!error && next_line(parser) && !line_is(parser, "}")) {
		const char *kinds =
			entry->frame_count ? NULL : value_of(parser, "match-leak-kinds");

		if (kinds) {
			error = read_kinds(parser, kinds, &entry->kinds);
			continue;
		}
		entry->frames = arena_extend(&parser->all->arena, entry->frames, entry->frame_count,
					     sizeof(*entry->frames));
		error = read_frame(parser, &entry->frames[entry->frame_count]);
		names_a_frame |= entry->frames[entry->frame_count++].type != MATCH_ANY_FRAMES;
	}
	if (!error && parser->line && !names_a_frame)
		return refuse(parser, "a line with fun:, obj: or src: before it");
	return error;
}

static void add(struct suppressions *all, const struct suppression *entry)
{
	all->items = arena_extend(&all->arena, all->items, all->count, sizeof(*entry));
	all->items[all->count++] = *entry;
}

/* An entry that starts on this line. */
static struct suppression start_entry(const struct parser *parser)
{
	struct arena *arena = &parser->all->arena;
	char *place = xformat("%s:%zu", parser->path, parser->number);
	struct suppression entry = { .name = arena_strdup(arena, parser->line),
				     .place = arena_strdup(arena, place),
				     .kinds = SUPPRESS_ALL };

	free(place);
	return entry;
}

static char *read_valgrind_entry(struct parser *parser)
{
	size_t opening = parser->number;
	struct suppression entry;
	char *error = NULL;
	char *colon;

	if (!next_line(parser))
		goto unclosed;
	if (line_is(parser, "}"))
		return refuse(parser, "the entry's name");
	entry = start_entry(parser);
	if (!next_line(parser))
		goto unclosed;
	colon = strchr(parser->line, ':');
	if (!colon || value_of(parser, "fun") || value_of(parser, "obj") ||
	    value_of(parser, "match-leak-kinds"))
		return refuse(parser,
			      "a line such as Memcheck:Leak, after a line with the entry's name");
	*colon = '\0';
	if (list_has(parser->line, "Memcheck") && list_has(colon + 1, "Leak")) {
		error = read_frames(parser, &entry);
		if (!error && parser->line)
			add(parser->all, &entry);
	}
	while (!error && !line_is(parser, "}") && next_line(parser))
		error = line_is(parser, "{") ? refuse(parser, "} before it") : NULL;
	if (parser->line)
		return error;
unclosed:
	return xformat("%s:%zu: this { is never closed; end the entry with }", parser->path,
		       opening);
}

static char *read_entry(struct parser *parser)
{
	const char *pattern = value_of(parser, "leak");
	struct suppression entry;

	if (line_is(parser, "{"))
		return read_valgrind_entry(parser);
	if (!pattern || !*pattern)
		return refuse(parser, "leak:PATTERN as for LeakSanitizer, or { as for valgrind");
	entry = start_entry(parser);
	entry.pattern = arena_strdup(&parser->all->arena, pattern);
	add(parser->all, &entry);
	return NULL;
}

char *suppressions_parse(struct suppressions *all, const char *path, const char *text, size_t size)
{
	char *copy = must_have(strndup(text, size));
	struct parser parser = { all, path, .rest = copy };
	char *error = NULL;

	if (strlen(copy) < size)
		error = xformat("%s has a zero byte; give a text file in UTF-8", path);
	if (strncmp(copy, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		parser.rest += strlen(BYTE_ORDER_MARK);
	/* A line ends with CR, LF or both. */
	for (char *at = copy; (at = strchr(at, '\r')); at++)
		*at = at[1] == '\n' ? ' ' : '\n';
	while (!error && next_line(&parser))
		error = read_entry(&parser);
	free(copy);
	return error;
}

char *suppressions_read(struct suppressions *all, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct buffer text = { 0 };
	int result = fd < 0 ? -errno : read_all(fd, &text, MAX_SUPPRESSION_FILE_SIZE);
	char *error;

	if (result == -EFBIG)
		error = xformat("%s is larger than %s; split it, and give --suppress for each part",
				path, format_size(MAX_SUPPRESSION_FILE_SIZE).text);
	else if (result < 0)
		error = xformat(
			"cannot read %s: %s; give --suppress a file of LeakSanitizer's or valgrind's",
			path, strerror(-result));
	else
		error = suppressions_parse(all, path, text.data ?: "", text.size);
	if (fd >= 0)
		close(fd);
	free(text.data);
	return error;
}
