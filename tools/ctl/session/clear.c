/* lttctf clear: throws away what a session has recorded. */
#include "tools/common/message.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/client/connection.h"

static void show(const struct pairs *reply)
{
	say("cleared %s", pairs_find(reply, "session"));
}

static int clear(const struct arguments *arguments)
{
	return ask_daemon(DAEMON_IF_SESSIONS,
			  request_for("clear", pairs_find(&arguments->options, "session")), show);
}

const struct command_spec clear_command = {
	.name = "clear",
	.summary = "throw away what was recorded so far",
	.usage = "lttctf clear [OPTION]...",
	.description =
		"Throws away what the session has recorded so far, in its buffers and on disk, and starts its\n"
		"counts again. Finished chunks and snapshots stay. A running session goes on.",
	.options = OPTIONS(SESSION_OPTION, HELP_OPTION),
	.example = "lttctf clear",
	.run = CODE(clear),
};
