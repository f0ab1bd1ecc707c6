/* lttctf rotate: finishes a chunk. */
#include "tools/common/message.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/client/connection.h"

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

const struct command_spec rotate_command = {
	.name = "rotate",
	.summary = "finish a chunk of the trace",
	.usage = "lttctf rotate [OPTION]...",
	.description =
		"Makes a chunk of all that the session has recorded since the last one, and prints its path.\n"
		"A chunk is a whole trace, which the daemon writes to no more. Tracing goes on meanwhile.",
	.options = OPTIONS(SESSION_OPTION, HELP_OPTION),
	.example = "lttctf print \"$(lttctf rotate)\"",
	.run = CODE(rotate),
};
