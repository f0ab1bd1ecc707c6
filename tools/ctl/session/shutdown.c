/* lttctf shutdown: ends the daemon. */
#include "tools/common/message.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/cli/summary-line.h"
#include "tools/ctl/client/connection.h"
#include "tools/ctl/commands.h"

static const char help[] =
	"Usage: lttctf shutdown\n"
	"\n"
	"Destroys every session and ends the daemon. Traces are finished, and each flight recorder\n"
	"writes a last snapshot. The programs run on, and later sessions can trace them.\n"
	"\n" HELP_HELP "\n"
	"Example:\n"
	"  lttctf shutdown\n";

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

int command_shutdown(int argc, char **argv)
{
	static const struct syntax syntax = { "shutdown", help, 0, 0, NULL };

	return arguments_main(&syntax, shut_down, argc, argv);
}
