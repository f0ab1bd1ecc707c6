#include "tools/ctl/cli/summary-line.h"

#include "tools/common/message.h"
#include "tools/common/quote.h"
#include "tools/common/units.h"

void print_count(FILE *out, const char *before, uint64_t count, const char *one, const char *many)
{
	fprintf(out, "%s%s %s", before, format_count(count).text, plural(count, one, many));
}

static void print_next_command(FILE *out, const char *directory)
{
	char *as_operand = xformat("%s%s", directory[0] == '-' ? "./" : "", directory);
	char *word = quote_for_shell(as_operand);

	fprintf(out, "; next: lttctf print %s", word);
	free(word);
	free(as_operand);
}

void summary_line_say(const char *prefix, const struct pairs *reply, const char *directory,
		      bool suggests_next)
{
	uint64_t processes = pairs_number(reply, "processes");
	uint64_t parts = pairs_number(reply, "parts");
	bool is_flight = pairs_number(reply, "is-flight");
	char *line = NULL;
	size_t size;
	FILE *out = must_have(open_memstream(&line, &size));

	print_count(out, prefix, pairs_number(reply, "events"), "event", "events");
	if (processes || !is_flight)
		print_count(out, " from ", processes, "process", "processes");
	print_count(out, ", ", pairs_number(reply, "lost"), "lost", "lost");
	if (pairs_number(reply, "overwritten"))
		print_count(out, ", ", pairs_number(reply, "overwritten"), "overwritten",
			    "overwritten");
	if (parts)
		print_count(out, ", ", parts, is_flight ? "snapshot" : "chunk",
			    is_flight ? "snapshots" : "chunks");
	if (pairs_number(reply, "parts-removed"))
		print_count(out, " (", pairs_number(reply, "parts-removed"), "removed by --keep)",
			    "removed by --keep)");
	fprintf(out, ", %s %s%s", format_size(pairs_number(reply, "bytes")).text,
		directory ? "in " : "sent through the pipe", directory ?: "");
	if (suggests_next && directory && pairs_number(reply, "bytes"))
		print_next_command(out, directory);
	fclose(out);
	say("%s", line);
	free(line);
}

void summary_line_say_sessions(const struct pairs *reply, const char *state)
{
	FOR_EACH_PAIR(pair, reply) {
		struct pairs session = pairs_section(reply, pair);
		bool is_flight = pairs_number(&session, "is-flight");
		/* Several snapshots may hold the same events. */
		bool is_one_trace = !is_flight || pairs_number(&session, "parts") < 2;
		char *prefix;

		if (!pair_is(pair, "session"))
			continue;
		prefix = xformat("%s %s: ", state, pair->value);
		if (is_flight && !pairs_number(&session, "bytes") &&
		    !pairs_number(&session, "lost"))
			say("%s%s", prefix,
			    strcmp(pairs_find(&session, "phase") ?: "", "stopped") == 0 ?
				    "`lttctf snapshot` writes what it holds" :
				    "it had written no snapshot to its own output");
		else
			summary_line_say(prefix, &session, pairs_find(&session, "output"),
					 is_one_trace);
		if (pairs_number(&session, "was-never-started"))
			say("%s was never started; a session records only after `lttctf start`",
			    pair->value);
		free(prefix);
	}
}
