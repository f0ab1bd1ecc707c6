#include "tools/ctl/session/describe.h"

#include <stdarg.h>

#include "tools/common/quote.h"
#include "tools/common/units.h"
#include "tools/protocol/session-options.h"
#include "tools/text/json.h"

void add_terminal_line(struct buffer *out, const char *format, ...)
{
	va_list arguments;
	char *line;
	char *safe;

	va_start(arguments, format);
	line = xformat_list(format, arguments);
	va_end(arguments);
	safe = quote_for_terminal(line);
	buffer_add_text(out, safe);
	buffer_add_byte(out, '\n');
	free(safe);
	free(line);
}

static bool starts_rule(const struct pair *pair)
{
	return pair_is(pair, "enable") || pair_is(pair, "disable") ||
	       pair_is(pair, "snapshot-on") || is_track_setting(pair->name);
}

static bool is_qualifier(const struct pair *pair)
{
	return is_rule_setting(pair->name) && !starts_rule(pair) && !pair_is(pair, "implied");
}

static void add_option(struct buffer *out, const struct pair *option)
{
	char *word = quote_for_shell(option->value);

	buffer_add_text(out, " --");
	buffer_add_text(out, option->name);
	if (!pair_is(option, "stacks")) {
		buffer_add_byte(out, ' ');
		buffer_add_text(out, word);
	}
	free(word);
}

/* Shows the rules and the tracking as the user would type them. */
static void add_rules(struct buffer *out, const struct pairs *session)
{
	bool has_rules = false;

	FOR_EACH_PAIR(pair, session) {
		char *word = quote_for_shell(pair->value);

		if (is_qualifier(pair)) {
			out->size--; /* back onto its rule's line */
			add_option(out, pair);
			buffer_add_byte(out, '\n');
		} else if (is_track_setting(pair->name)) {
			int length = (int)strcspn(pair->name, "-");

			add_terminal_line(out, "  %.*s -%s %s", length, pair->name,
					  pair->name + length, word);
		} else if (starts_rule(pair)) {
			add_terminal_line(out, "  %s%s %s",
					  pair_is(pair, "snapshot-on") ? "enable --" : "",
					  pair->name, word);
			has_rules = true;
		}
		free(word);
	}
	if (!has_rules)
		add_terminal_line(out, "  no rules; `lttctf enable PATTERN` adds one");
}

static const char *const other_options[] = {
	"clock",	  "context",	  "checksum",
	"compress",	  "key-file",	  "snapshot-interval",
	"snapshot-delay", "rotate-size",  "rotate-every",
	"keep",		  "on-rotate",	  "pipe",
	"stack-depth",	  "frequency",	  "syscalls-by",
	"data",		  "sample-bytes", "ctf",
};

static void add_setup(struct buffer *out, const struct pairs *session)
{
	bool is_flight = pairs_number(session, "is-flight");

	add_terminal_line(out, "  %s for each thread, %s%s",
			  format_size(pairs_number(session, "buffer-bytes")).text,
			  is_flight ? "--flight" : "--on-full ",
			  is_flight ? "" : pairs_find(session, "policy"));
	out->size--;
	for (size_t i = 0; i < ARRAY_SIZE(other_options); i++) {
		const struct pair option = { (char *)other_options[i],
					     (char *)pairs_find(session, other_options[i]) };

		if (option.value)
			add_option(out, &option);
	}
	buffer_add_byte(out, '\n');
}

static void add_totals(struct buffer *out, const struct pairs *session)
{
	uint64_t parts = pairs_number(session, "parts");
	uint64_t skipped_triggers = pairs_number(session, "hits-passed-over");

	add_terminal_line(out, "  %s %s stored in %s, %s lost, %s overwritten",
			  format_count(pairs_number(session, "events")).text,
			  plural(pairs_number(session, "events"), "event", "events"),
			  format_size(pairs_number(session, "bytes")).text,
			  format_count(pairs_number(session, "lost")).text,
			  format_count(pairs_number(session, "overwritten")).text);
	if (parts)
		add_terminal_line(out, "  %s %s%s, %s removed by --keep", format_count(parts).text,
				  pairs_number(session, "is-flight") ? "snapshot" : "chunk",
				  plural(parts, "", "s"),
				  format_count(pairs_number(session, "parts-removed")).text);
	if (skipped_triggers)
		add_terminal_line(out, "  %s %s too soon after a snapshot to take another",
				  format_count(skipped_triggers).text,
				  plural(skipped_triggers, "trigger came", "triggers came"));
}

void describe_as_text(struct buffer *out, const struct pairs *session)
{
	const char *output = pairs_find(session, "output");
	uint64_t left_ns = pairs_number(session, "stops-in-ns");
	char *until = left_ns ? xformat(" for %.1f s more", (double)left_ns / 1e9) : xstrdup("");

	add_terminal_line(out, "session %s: %s%s%s%s", pairs_find(session, "session"),
			  pairs_find(session, "phase"), until, output ? ", to " : "", output ?: "");
	free(until);
	add_setup(out, session);
	add_rules(out, session);
	add_totals(out, session);
}

void describe_warnings_as_json(struct buffer *out, const struct pairs *reply)
{
	json_open_array(out, "warnings");
	FOR_EACH_PAIR(pair, reply) {
		if (pair_is(pair, "notice") || pair_is(pair, "error"))
			json_add_text(out, NULL, pair->value);
	}
	json_close_array(out);
}

static void add_json_rules(struct buffer *out, const struct pairs *session)
{
	json_open_array(out, "rules");
	FOR_EACH_PAIR(pair, session) {
		if (starts_rule(pair)) {
			json_open_object(out, NULL);
			json_add_text(out, "action", pair->name);
			json_add_text(out, "pattern", pair->value);
		} else if (is_qualifier(pair)) {
			json_reopen(out); /* its rule's object */
			if (pair_is(pair, "stacks"))
				json_add_bool(out, "stacks", true);
			else if (pair_is(pair, "open-for"))
				json_add_text(out, "open_for", pair->value);
			else
				json_add_text(out,
					      pair_is(pair, "longer-than") ? "longer_than" :
									     pair->name,
					      pair->value);
		} else {
			continue;
		}
		json_close_object(out);
	}
	json_close_array(out);
}

void describe_as_json(struct buffer *out, const struct pairs *session)
{
	bool is_flight = pairs_number(session, "is-flight");
	uint64_t parts = pairs_number(session, "parts");

	json_add_text(out, "name", pairs_find(session, "session"));
	json_add_text(out, "state", pairs_find(session, "phase"));
	json_add_bool(out, "current", pairs_number(session, "is-current"));
	json_add_text(out, "output", pairs_find(session, "output"));
	json_add_text(out, "pipe", pairs_find(session, "pipe"));
	json_add_bool(out, "flight", is_flight);
	json_add_text(out, "on_full", pairs_find(session, "policy"));
	json_add_number(out, "buffer_size", pairs_number(session, "buffer-bytes"));
	add_json_rules(out, session);
	json_add_number(out, "events", pairs_number(session, "events"));
	json_add_number(out, "lost", pairs_number(session, "lost"));
	json_add_number(out, "overwritten", pairs_number(session, "overwritten"));
	json_add_number(out, "bytes", pairs_number(session, "bytes"));
	json_add_number(out, "chunks", is_flight ? 0 : parts);
	json_add_number(out, "snapshots", is_flight ? parts : 0);
	json_add_number(out, "removed", pairs_number(session, "parts-removed"));
	json_add_number(out, "triggers_passed_over", pairs_number(session, "hits-passed-over"));
}
