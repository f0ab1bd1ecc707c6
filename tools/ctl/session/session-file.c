#include "tools/ctl/session/session-file.h"

#include <ctype.h>
#include <ini.h>
#include <strings.h>

#include "tools/common/quote.h"
#include "tools/common/units.h"
#include "tools/protocol/session-options.h"

#define LONGEST_LINE (40 << 10)

/* It comes with text that was copied from a web page. */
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

static bool seems_commented(const char *value)
{
	for (const char *at = value; *at; at++) {
		if (isblank((unsigned char)at[0]) && (at[1] == '#' || at[1] == ';'))
			return true;
	}
	return false;
}

/* In these, such marks have a meaning of their own. */
static bool is_code(const char *name)
{
	return strcmp(name, "pipe") == 0 || strcmp(name, "on-rotate") == 0 ||
	       strcmp(name, "filter") == 0;
}

static bool is_path(const char *name)
{
	return strcmp(name, "output") == 0 || strcmp(name, "key-file") == 0 ||
	       strcmp(name, "directory") == 0;
}

/* For a value without double quotes: what its writer must have meant otherwise, or NULL. */
static const char *find_misspelling(const char *name, const char *value)
{
	if (is_code(name))
		return NULL;
	if (seems_commented(value))
		return "a comment needs a line of its own; if the # or ; belongs to the value, put "
		       "that in double quotes";
	if (value[0] == '\'' && value[1] && value[strlen(value) - 1] == '\'')
		return "single quotes have no meaning here; leave them out, or use double quotes";
	if (is_path(name) && value[0] == '~' && (!value[1] || value[1] == '/'))
		return "~ has no meaning here; write the whole path";
	return NULL;
}

static bool needs_quotes(const char *value)
{
	size_t length = strlen(value);

	for (size_t at = 0; at < length; at += printable_length(value + at)) {
		if (!printable_length(value + at))
			return true;
	}
	return length && (value[0] == ' ' || value[length - 1] == ' ' ||
			  strstr(value, NO_BREAK_SPACE) || is_quoted(value));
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

	if (!is_quoted(value))
		return plain;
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
		if (needs_quotes(setting->value) || find_misspelling(setting->name, setting->value))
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
	bool has_format;
	bool has_heading; /* a format by number, under [session] */
	struct session_options options;
	struct pairs *settings;
	char *error;
};

/* Makes plain spaces of the no-break ones, but for those inside a value. */
static void flatten_spaces(char *line)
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

/* For inih, in place of fgets(). A line may end as on any system. */
static char *read_line(char *line, int room, void *context)
{
	struct parser *parser = context;
	int length = 0;

	if (parser->at == parser->end)
		return NULL;
	parser->line++;
	for (; parser->at < parser->end && *parser->at != '\n' && *parser->at != '\r';
	     parser->at++) {
		if (length == room - 2 || !*parser->at) {
			parser->error =
				*parser->at ? xformat("the line is too long; the limit is %d bytes",
						      room - 2) :
					      xstrdup("this is not plain text; save it as UTF-8");
			return NULL;
		}
		line[length++] = *parser->at;
	}
	if (parser->end - parser->at >= 2 && memcmp(parser->at, "\r\n", 2) == 0)
		parser->at++;
	parser->at += parser->at < parser->end;
	line[length++] = '\n';
	line[length] = '\0';
	flatten_spaces(line);
	return line;
}

static char *take_format(struct parser *parser, const char *section, const char *value)
{
	uint64_t format;
	bool is_number = parse_count(value, UINT32_MAX, &format);

	parser->has_format = true;
	parser->has_heading |= is_number && *section;
	if (is_number && format == SESSION_FILE_FORMAT)
		return NULL;
	return xformat(
		"this lttctf reads format %d, not \"%.20s\"; use the lttctf that saved the file",
		SESSION_FILE_FORMAT, value);
}

static int take_setting(void *context, const char *section, const char *typed_name,
			const char *typed_value)
{
	struct parser *parser = context;
	char *name = xstrdup(typed_name);
	char *value = unquote(typed_value);

	for (char *letter = name; *letter; letter++)
		*letter = (char)(*letter == '_' ? '-' : tolower((unsigned char)*letter));
	section += strspn(section, " \t");
	if (*section &&
	    (strncasecmp(section, "session", 7) != 0 || section[7 + strspn(section + 7, " \t")])) {
		parser->error =
			xformat("this is under [%s], but the only section is [session]", section);
	} else if (!is_quoted(typed_value) && find_misspelling(name, typed_value)) {
		parser->error = xstrdup(find_misspelling(name, typed_value));
	} else if (!value) {
		parser->error = xstrdup("a value cannot hold \\x00; leave it out");
	} else if (strcmp(name, "format") == 0) {
		parser->error = take_format(parser, section, value);
	} else {
		parser->error = session_options_set(&parser->options, name, value);
		pairs_add(parser->settings, name, value);
	}
	free(name);
	free(value);
	return !parser->error;
}

static char *check_whole(const struct parser *parser)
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

/* It stops at the first error. */
static void parse(struct parser *parser)
{
	/* Commands and filters may hold a semicolon, and lines are indented for the eye alone. */
	ini_allow_inline_comments = false;
	ini_allow_multiline = false;
	ini_stop_on_first_error = true;
	ini_max_line = LONGEST_LINE;
	session_options_init(&parser->options, LTTCTF_ON_FULL_DISCARD);
	if (ini_parse_stream(read_line, parser, take_setting, parser) && !parser->error)
		parser->error = xstrdup("expected NAME = VALUE, or a comment that starts with #");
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
	else if ((parser.error = check_whole(&parser)))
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
	return parser.has_heading;
}
