#include "tools/ctl/session/session-file.h"

#include <ctype.h>
#include <ini.h>
#include <strings.h>

#include "tools/common/quote.h"
#include "tools/common/units.h"
#include "tools/protocol/session-options.h"

#define MAX_LINE_SIZE (40 << 10)

/* This comes with text that was copied from a web page. */
#define NO_BREAK_SPACE "\xc2\xa0"

/* Whether it is one quotation from end to end, unlike the filter "a" == "b". */
static bool is_quoted(const char *value)
{
	const char *at = value + 1;

	if (*value != '"')
		return false;
	while (*at && *at != '"')
		at += at[0] == '\\' && at[1] ? 2 : 1;
	return *at == '"' && !at[1];
}

static bool has_comment_mark(const char *value)
{
	for (const char *at = value; *at; at++) {
		if (isblank((unsigned char)at[0]) && (at[1] == '#' || at[1] == ';'))
			return true;
	}
	return false;
}

/* In a command or a filter, #, ; and ' have a meaning of their own. */
static bool holds_code(const char *name)
{
	return strcmp(name, "pipe") == 0 || strcmp(name, "on-rotate") == 0 ||
	       strcmp(name, "filter") == 0;
}

static bool is_path(const char *name)
{
	return strcmp(name, "output") == 0 || strcmp(name, "key-file") == 0 ||
	       strcmp(name, "directory") == 0;
}

/* These three test a value without double quotes. The last two allow for habits from the shell. */
static bool has_comment(const char *name, const char *value)
{
	return !holds_code(name) && has_comment_mark(value);
}

static bool is_single_quoted(const char *name, const char *value)
{
	const char *closing = *value == '\'' ? strchr(value + 1, '\'') : NULL;

	return !holds_code(name) && closing && !closing[1];
}

static bool starts_at_home(const char *name, const char *value)
{
	return is_path(name) && value[0] == '~' && (!value[1] || value[1] == '/');
}

static bool needs_quotes(const char *name, const char *value)
{
	size_t length = strlen(value);

	for (size_t at = 0; at < length; at += printable_length(value + at)) {
		if (!printable_length(value + at))
			return true;
	}
	return length &&
	       (value[0] == ' ' || value[length - 1] == ' ' || strstr(value, NO_BREAK_SPACE) ||
		is_quoted(value) || has_comment(name, value) || is_single_quoted(name, value) ||
		starts_at_home(name, value));
}

static void add_quoted(struct buffer *text, const char *value)
{
	buffer_add_byte(text, '"');
	while (*value) {
		size_t length = strchr("\"\\", *value) ? 0 : printable_length(value);
		char escape[sizeof("\\xff")];

		snprintf(escape, sizeof(escape), "\\x%02x", (unsigned char)*value);
		buffer_add(text, length ? value : escape, length ?: strlen(escape));
		value += length ?: 1;
	}
	buffer_add_byte(text, '"');
}

/* Returns NULL if it would hold a zero byte. */
static char *unquote(const char *value)
{
	char *plain = xstrdup(value);
	char *out = plain;

	for (const char *at = value + 1; at[1]; at++) {
		if (at[0] == '\\' && at[1] == 'x' && isxdigit((unsigned char)at[2]) &&
		    isxdigit((unsigned char)at[3])) {
			*out++ = (char)strtol((char[]){ at[2], at[3], '\0' }, NULL, 16);
			at += 3;
		} else {
			at += at[0] == '\\' && strchr("\"\\", at[1]);
			*out++ = *at;
		}
	}
	*out = '\0';
	if (plain + strlen(plain) == out)
		return plain;
	free(plain);
	return NULL;
}

/* Returns the value to be freed, or NULL with the reason in `error`. */
static char *read_value(const char *name, const char *typed, char **error)
{
	const char *home = getenv("HOME");
	char *value = NULL;

	if (is_quoted(typed)) {
		value = unquote(typed);
		*error = value ? NULL : xstrdup("a value cannot hold \\x00; leave it out");
	} else if (is_single_quoted(name, typed)) {
		value = must_have(strndup(typed + 1, strlen(typed) - 2));
	} else if (has_comment(name, typed)) {
		*error = xstrdup("a comment needs a line of its own; if the # or ; belongs to the "
				 "value, put that in double quotes");
	} else if (!starts_at_home(name, typed)) {
		value = xstrdup(typed);
	} else if (home && *home) {
		value = xformat("%s%s", home, typed + 1);
	} else {
		*error = xstrdup("HOME is not set, so ~ names nothing; write the whole path");
	}
	return value;
}

static bool starts_rule(const struct pair *setting)
{
	return pair_is(setting, "enable") || pair_is(setting, "disable") ||
	       pair_is(setting, "snapshot-on");
}

void session_file_format(const struct pairs *settings, struct buffer *text)
{
	char *head = xformat(
		"# An lttctf session, which `lttctf load` creates.\n[session]\nformat = %d\n",
		SESSION_FILE_FORMAT);
	int last_part = 0;

	buffer_add_text(text, head);
	free(head);
	FOR_EACH_PAIR(setting, settings) {
		int part = is_rule_setting(setting->name) + 2 * is_track_setting(setting->name);

		if (part != last_part)
			buffer_add_byte(text, '\n');
		last_part = part;
		if (is_rule_setting(setting->name) && !starts_rule(setting))
			buffer_add_text(text, "    ");
		buffer_add_text(text, setting->name);
		buffer_add_text(text, " = ");
		if (needs_quotes(setting->name, setting->value))
			add_quoted(text, setting->value);
		else
			buffer_add_text(text, setting->value);
		buffer_add_byte(text, '\n');
	}
}

struct parser {
	const char *at;
	const char *end;
	int line;
	char text[MAX_LINE_SIZE]; /* of that line */
	const char *value; /* in it */
	bool has_format;
	int format_line; /* of the first numeric format under [session], or 0 */
	struct session_options options;
	struct pairs *settings;
	char *error;
};

/* Those inside a value stay as they are. */
static void replace_no_break_spaces(char *line)
{
	const size_t width = strlen(NO_BREAK_SPACE);
	char *value = line + strcspn(line, "=:");
	char *end = line + strlen(line);

	value += *value != '\0';
	for (char *at = line; *at && (at < value || isblank((unsigned char)*at) ||
				      strncmp(at, NO_BREAK_SPACE, width) == 0);
	     at++) {
		if (strncmp(at, NO_BREAK_SPACE, width) == 0)
			memset(at, ' ', width);
	}
	for (; end > value; end--) {
		if ((size_t)(end - value) >= width &&
		    memcmp(end - width, NO_BREAK_SPACE, width) == 0)
			memset(end - width, ' ', width);
		if (!isspace((unsigned char)end[-1]))
			break;
	}
}

/* A line may end in LF, CR or CRLF. */
static bool read_line(struct parser *parser)
{
	size_t length = 0;

	parser->line++;
	for (; parser->at < parser->end && *parser->at != '\n' && *parser->at != '\r';
	     parser->at++) {
		if (length == MAX_LINE_SIZE - 2 || !*parser->at) {
			parser->error =
				*parser->at ? xformat("the line is too long; the limit is %d bytes",
						      MAX_LINE_SIZE - 2) :
					      xstrdup("this is not plain text; save it as UTF-8");
			return false;
		}
		parser->text[length++] = *parser->at;
	}
	if (parser->end - parser->at >= 2 && memcmp(parser->at, "\r\n", 2) == 0)
		parser->at++;
	parser->at += parser->at < parser->end;
	parser->text[length] = '\0';
	replace_no_break_spaces(parser->text);
	return true;
}

static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

/*
 * inih calls this in place of fgets(). As most systems build it, inih cuts a line at 200 bytes or
 * at a semicolon, and joins an indented line to the last. So it gets no indentation and no values.
 */
static char *next_line_for_inih(char *head, int room, void *context)
{
	struct parser *parser = context;
	char *line, *mark;

	if (parser->error || parser->at == parser->end || !read_line(parser))
		return NULL;
	line = trim(parser->text);
	mark = *line == '[' ? NULL : strpbrk(line, "=:");
	if (mark) {
		*mark = '\0';
		parser->value = trim(mark + 1);
	}
	snprintf(head, room, "%.*s%s\n", room - (int)sizeof("=\n"), line, mark ? "=" : "");
	return head;
}

static char *read_format(struct parser *parser, const char *section, const char *value)
{
	uint64_t format;
	bool is_number = parse_count(value, UINT32_MAX, &format);

	parser->has_format = true;
	if (is_number && *section && !parser->format_line)
		parser->format_line = parser->line;
	if (is_number && format == SESSION_FILE_FORMAT)
		return NULL;
	return xformat(
		"this lttctf reads format %d, not \"%.20s\"; use the lttctf that saved the file",
		SESSION_FILE_FORMAT, value);
}

static int read_setting(void *context, const char *section, const char *typed_name,
			const char *empty_value)
{
	struct parser *parser = context;
	char *name = xstrdup(typed_name);
	char *value;

	(void)empty_value;
	for (char *letter = name; *letter; letter++)
		*letter = (char)(*letter == '_' ? '-' : tolower((unsigned char)*letter));
	section += strspn(section, " \t");
	value = read_value(name, parser->value, &parser->error);
	if (*section &&
	    (strncasecmp(section, "session", 7) != 0 || section[7 + strspn(section + 7, " \t")])) {
		free(parser->error);
		parser->error =
			xformat("this is under [%s], but the only section is [session]", section);
	} else if (value && strcmp(name, "format") == 0) {
		parser->error = read_format(parser, section, value);
	} else if (value) {
		parser->error = session_options_set(&parser->options, name, value);
		pairs_add(parser->settings, name, value);
	}
	free(name);
	free(value);
	return !parser->error;
}

static char *check_required_settings(const struct parser *parser)
{
	if (!parser->has_format)
		return xformat(
			"no line says \"format = %d\"; add one, or start from a file that `lttctf "
			"save` wrote",
			SESSION_FILE_FORMAT);
	if (!parser->options.name)
		return xstrdup("the session has no name; add a line such as \"name = web\"");
	return session_options_check(&parser->options);
}

/* Stores only the first error. */
static void parse(struct parser *parser)
{
	int bad_line;

	session_options_init(&parser->options, LTTCTF_ON_FULL_DISCARD);
	bad_line = ini_parse_stream(next_line_for_inih, parser, read_setting, parser);
	if (bad_line > 0 && (!parser->error || bad_line < parser->line)) {
		free(parser->error);
		parser->error = xstrdup("expected NAME = VALUE, or a comment that starts with #");
		parser->line = bad_line;
	}
}

static void parser_free(struct parser *parser)
{
	free(parser->error);
	session_options_free(&parser->options);
}

char *session_file_parse(const char *name, const char *text, size_t size, struct pairs *settings)
{
	struct parser parser = { text, text + size, .settings = settings };
	char *message = NULL;

	parse(&parser);
	if (parser.error)
		message = xformat("%s:%d: %s", name, parser.line, parser.error);
	else if ((parser.error = check_required_settings(&parser)))
		message = xformat("%s: %s", name, parser.error);
	parser_free(&parser);
	return message;
}

bool is_session_file(const char *text, size_t size)
{
	struct pairs settings = { 0 };
	struct parser parser = { text, text + size, .settings = &settings };

	parse(&parser);
	parser_free(&parser);
	pairs_free(&settings);
	return parser.format_line && parser.format_line <= parser.line;
}
