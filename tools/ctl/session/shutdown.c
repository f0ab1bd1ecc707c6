/* lttctf shutdown: ends the daemon. */
#include "tools/common/message.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/cli/summary-line.h"
#include "tools/ctl/client/connection.h"

static int shut_down(const struct arguments *arguments)
{
	struct connection connection = CONNECTION(DAEMON_IF_SESSIONS);
	struct pairs reply = { 0 };
	bool has_ended = connection_ask(&connection, request_for("shutdown", NULL), &reply);
	int status = has_ended || connection.found_no_daemon ? reply_status(&reply) : EXIT_FAILURE;

	(void)arguments;
	if (connection.found_no_daemon)
		say("no daemon is running");
	summary_line_say_sessions(&reply, "destroyed");
	connection_close(&connection, has_ended);
	pairs_free(&reply);
	return status;
}

const struct command_spec shutdown_command = {
	.name = "shutdown",
	.summary = "end every session, and the daemon",
	.usage = "lttctf shutdown",
	.description =
		"Destroys every session and ends the daemon. Traces are finished, and each flight recorder\n"
		"writes a last snapshot. The programs run on, and later sessions can trace them.",
	.options = OPTIONS(HELP_OPTION),
	.example = "lttctf shutdown",
	.run = CODE(shut_down),
};
