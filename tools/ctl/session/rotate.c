/* lttctf rotate: finishes a chunk. */
#include "tools/common/message.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/client/connection.h"
#include "tools/ctl/commands.h"

static const char help[] =
	"Usage: lttctf rotate [OPTION]...\n"
	"\n"
	"Makes a chunk of all that the session has recorded since the last one, and prints its path.\n"
	"A chunk is a whole trace, which the daemon writes to no more. Tracing goes on meanwhile.\n"
	"\n" SESSION_HELP HELP_HELP "\n"
	"Example:\n"
	"  lttctf print \"$(lttctf rotate)\"\n";

static void show(const struct pairs *reply)
{
	if (pairs_find(reply, "chunk"))
		print_path(pairs_find(reply, "chunk"));
	else
		say("%s has recorded nothing to make a chunk of", pairs_find(reply, "session"));
}

static int rotate(const struct arguments *arguments)
{
	return ask_daemon(DAEMON_IF_SESSIONS,
			  request_for("rotate", pairs_find(&arguments->options, "session")), show);
}

int command_rotate(int argc, char **argv)
{
	static const struct syntax syntax = { "rotate", help, TAKES_SESSION, 0, NULL };

	return arguments_main(&syntax, rotate, argc, argv);
}
