#include "tools/ctl/session/session-file.h"

#include <ctype.h>
#include <ini.h>
#include <strings.h>

#include "tools/common/quote.h"
#include "tools/common/units.h"
#include "tools/protocol/session-options.h"

#define LONGEST_LINE (40 << 10)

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

static bool needs_quotes(const char *value)
{
	size_t length = strlen(value);

	for (size_t at = 0; at < length; at += printable_length(value + at)) {
		if (!printable_length(value + at))
			return true;
	}
	return length && (value[0] == ' ' || value[length - 1] == ' ' || is_quoted(value));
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
	return plain;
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
		if (needs_quotes(setting->value) ||
		    (seems_commented(setting->value) && !is_code(setting->name)))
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
	struct session_options options;
	struct pairs *settings;
	char *error;
};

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
	return line;
}

static char *take_format(struct parser *parser, const char *value)
{
	uint64_t format;

	parser->has_format = true;
	if (parse_count(value, UINT32_MAX, &format) && format == SESSION_FILE_FORMAT)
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
	} else if (seems_commented(typed_value) && !is_quoted(typed_value) && !is_code(name)) {
		parser->error =
			xstrdup("a comment needs a line of its own; if the # or ; belongs to "
				"the value, put that in double quotes");
	} else if (strcmp(name, "format") == 0) {
		parser->error = take_format(parser, value);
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

char *session_file_parse(const char *name, const char *text, size_t size, struct pairs *settings)
{
	struct parser parser = { text, text + size, .settings = settings };
	char *message = NULL;

	/* Commands and filters may hold a semicolon, and lines are indented for the eye alone. */
	ini_allow_inline_comments = false;
	ini_allow_multiline = false;
	ini_stop_on_first_error = true;
	ini_max_line = LONGEST_LINE;
	session_options_init(&parser.options, LTTCTF_ON_FULL_DISCARD);
	if (ini_parse_stream(read_line, &parser, take_setting, &parser) && !parser.error)
		parser.error = xstrdup("expected NAME = VALUE, or a comment that starts with #");
	if (parser.error)
		message = xformat("%s:%d: %s", name, parser.line, parser.error);
	else if ((parser.error = check_whole(&parser)))
		message = xformat("%s: %s", name, parser.error);
	free(parser.error);
	session_options_free(&parser.options);
	return message;
}
