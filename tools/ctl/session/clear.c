/* lttctf clear: throws away what a session has recorded. */
#include "tools/common/message.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/client/connection.h"
#include "tools/ctl/commands.h"

static const char help[] =
	"Usage: lttctf clear [OPTION]...\n"
	"\n"
	"Throws away what the session has recorded so far, in its buffers and on disk, and starts its\n"
	"counts again. Finished chunks and snapshots stay. A running session goes on.\n"
	"\n" SESSION_HELP HELP_HELP "\n"
	"Example:\n"
	"  lttctf clear\n";

static void show(const struct pairs *reply)
{
	say("cleared %s", pairs_find(reply, "session"));
}

static int clear(const struct arguments *arguments)
{
	return ask_daemon(DAEMON_IF_SESSIONS,
			  request_for("clear", pairs_find(&arguments->options, "session")), show);
}

int command_clear(int argc, char **argv)
{
	static const struct syntax syntax = { "clear", help, TAKES_SESSION, 0, NULL };

	return arguments_main(&syntax, clear, argc, argv);
}
