/* lttctf start, stop and destroy. */
#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/cli/summary-line.h"
#include "tools/ctl/client/connection.h"

static int ask_about_session(const struct arguments *arguments, uint64_t length_ns,
			     void (*show)(const struct pairs *reply))
{
	const char *name;
	char *error = arguments_session(arguments, &name);
	struct pairs request;

	if (error)
		return fail_with(EXIT_USAGE, error);
	request = request_for(arguments->command->name, name);
	pairs_add_number(&request, "for-ns", length_ns);
	return ask_daemon(DAEMON_IF_SESSIONS, request, show);
}

static void show_started(const struct pairs *reply)
{
	const char *name = pairs_find(reply, "session");
	uint64_t left_ns = pairs_number(reply, "stops-in-ns");

	if (!pairs_find(reply, "enable") && !pairs_find(reply, "snapshot-on"))
		say("started %s, which has no rules and so records nothing; next: lttctf enable PATTERN",
		    name);
	else if (left_ns)
		say("started %s, which stops by itself in %.1f s", name, (double)left_ns / 1e9);
	else
		say("started %s", name);
}

static int start(const struct arguments *arguments)
{
	const char *length = pairs_find(&arguments->options, "for");
	uint64_t length_ns = 0;

	if (length && (!parse_duration(length, &length_ns) || !length_ns))
		return fail_with(
			EXIT_USAGE,
			xformat("--for cannot be \"%s\"; give a time such as 30s or 5min", length));
	return ask_about_session(arguments, length_ns, show_started);
}

static void show_stopped(const struct pairs *reply)
{
	summary_line_say_sessions(reply, "stopped");
}

static int stop(const struct arguments *arguments)
{
	return ask_about_session(arguments, 0, show_stopped);
}

static void show_destroyed(const struct pairs *reply)
{
	summary_line_say_sessions(reply, "destroyed");
}

static int destroy(const struct arguments *arguments)
{
	return ask_about_session(arguments, 0, show_destroyed);
}

/* clang-format off */
const struct command_spec start_command = {
	.name = "start",
	.summary = "turn tracing on",
	.usage = "lttctf start [NAME] [OPTION]...",
	.description =
		"Turns the session's rules on, in every program. After a stop it adds to the same trace.",
	.options = OPTIONS(
		OPTION("for", 0, "TIME",
		       "stop by itself after this long; the command returns at once"),
		SESSION_OPTION, HELP_OPTION),
	.example = "lttctf start --for 30s",
	.max_operands = 1,
	.first_operand_completion = COMPLETE_SESSION,
	.run = CODE(start),
};
/* clang-format on */

const struct command_spec stop_command = {
	.name = "stop",
	.summary = "turn it off, once all is stored",
	.usage = "lttctf stop [NAME] [OPTION]...",
	.description =
		"Turns the session's rules off, and returns once all that was emitted is in the trace.",
	.options = OPTIONS(SESSION_OPTION, HELP_OPTION),
	.example = "lttctf stop web",
	.max_operands = 1,
	.first_operand_completion = COMPLETE_SESSION,
	.run = CODE(stop),
};

const struct command_spec destroy_command = {
	.name = "destroy",
	.summary = "end the session; its trace stays",
	.usage = "lttctf destroy [NAME] [OPTION]...",
	.description =
		"Stops the session, finishes its trace, and frees its buffers. The trace stays. What a flight\n"
		"recorder holds is dropped, so take a snapshot first.",
	.options = OPTIONS(SESSION_OPTION, HELP_OPTION),
	.example = "lttctf destroy web",
	.max_operands = 1,
	.first_operand_completion = COMPLETE_SESSION,
	.run = CODE(destroy),
};
