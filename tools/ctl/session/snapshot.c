/* lttctf snapshot: writes what a flight recorder holds. */
#include "tools/common/io.h"
#include "tools/common/message.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/cli/interrupt.h"
#include "tools/ctl/cli/output-dir.h"
#include "tools/ctl/cli/summary-line.h"
#include "tools/ctl/client/connection.h"

static void show(const struct pairs *reply)
{
	const char *output = pairs_find(reply, "output");

	if (pairs_number(reply, "processes"))
		summary_line_say("", reply, output, true);
	else
		say("the buffers held no events; `lttctf status` shows the rules and the processes");
	if (output && pairs_number(reply, "bytes"))
		print_path(output);
}

static int snapshot(const struct arguments *arguments)
{
	const char *chosen = pairs_find(&arguments->options, "output");
	struct output_dir output = { 0 };
	struct pairs request;
	int status = EXIT_FAILURE;

	interrupt_defer();
	if (!chosen || output_dir_prepare(&output, chosen, "")) {
		request = request_for("snapshot", pairs_find(&arguments->options, "session"));
		if (chosen)
			pairs_adopt(&request, "output", absolute_path(chosen));
		status = ask_daemon(DAEMON_IF_SESSIONS, request, show);
		if (status)
			output_dir_undo(&output);
	}
	free(output.path);
	return status;
}

/* clang-format off */
const struct command_spec snapshot_command = {
	.name = "snapshot",
	.summary = "write what a flight recorder holds",
	.usage = "lttctf snapshot [OPTION]...",
	.description =
		"Writes the events that a session with --flight holds, as a whole trace, and prints its path.\n"
		"The buffers stay as they are, and tracing goes on meanwhile.",
	.options = OPTIONS(
		OPTION("output", 'o', "DIR",
		       "a new or empty directory (default: a new one in the session's)",
		       COMPLETE_DIRECTORY),
		SESSION_OPTION, HELP_OPTION),
	.example = "lttctf snapshot -o just-now",
	.run = CODE(snapshot),
};
/* clang-format on */
