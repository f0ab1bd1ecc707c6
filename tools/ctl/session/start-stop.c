/* lttctf start, stop and destroy. */
#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/cli/summary-line.h"
#include "tools/ctl/client/connection.h"
#include "tools/ctl/commands.h"

static const char start_help[] =
	"Usage: lttctf start [NAME] [OPTION]...\n"
	"\n"
	"Turns the session's rules on, in every program. After a stop it adds to the same trace.\n"
	"\n"
	"      --for TIME          stop by itself after this long; the command returns at once\n" SESSION_HELP
		HELP_HELP "\n"
	"Example:\n"
	"  lttctf start --for 30s\n";

static const char stop_help[] =
	"Usage: lttctf stop [NAME] [OPTION]...\n"
	"\n"
	"Turns the session's rules off, and returns once all that was emitted is in the trace.\n"
	"\n" SESSION_HELP HELP_HELP "\n"
	"Example:\n"
	"  lttctf stop web\n";

static const char destroy_help[] =
	"Usage: lttctf destroy [NAME] [OPTION]...\n"
	"\n"
	"Stops the session, finishes its trace, and frees its buffers. The trace stays. What a flight\n"
	"recorder holds is dropped, so take a snapshot first.\n"
	"\n" SESSION_HELP HELP_HELP "\n"
	"Example:\n"
	"  lttctf destroy web\n";

static int ask_about_session(const struct arguments *arguments, const char *verb,
			     uint64_t length_ns, void (*show)(const struct pairs *reply))
{
	const char *name;
	char *error = arguments_session(arguments, verb, &name);
	struct pairs request;

	if (error)
		return fail_with(EXIT_USAGE, error);
	request = request_for(verb, name);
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
	return ask_about_session(arguments, "start", length_ns, show_started);
}

static void show_stopped(const struct pairs *reply)
{
	summary_line_say_sessions(reply, "stopped");
}

static int stop(const struct arguments *arguments)
{
	return ask_about_session(arguments, "stop", 0, show_stopped);
}

static void show_destroyed(const struct pairs *reply)
{
	summary_line_say_sessions(reply, "destroyed");
}

static int destroy(const struct arguments *arguments)
{
	return ask_about_session(arguments, "destroy", 0, show_destroyed);
}

int command_start(int argc, char **argv)
{
	static const struct syntax syntax = { "start", start_help, TAKES_SESSION | TAKES_FOR, 1,
					      NULL };

	return arguments_main(&syntax, start, argc, argv);
}

int command_stop(int argc, char **argv)
{
	static const struct syntax syntax = { "stop", stop_help, TAKES_SESSION, 1, NULL };

	return arguments_main(&syntax, stop, argc, argv);
}

int command_destroy(int argc, char **argv)
{
	static const struct syntax syntax = { "destroy", destroy_help, TAKES_SESSION, 1, NULL };

	return arguments_main(&syntax, destroy, argc, argv);
}
