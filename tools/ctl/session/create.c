/* lttctf create: makes a named session. */
#include "tools/ctl/session/create.h"

#include "tools/common/message.h"
#include "tools/ctl/cli/interrupt.h"
#include "tools/ctl/cli/output-dir.h"
#include "tools/ctl/client/connection.h"

static void show(const struct pairs *reply)
{
	const char *output = pairs_find(reply, "output");

	say("created %s, which writes %s%s%s; next: %s", pairs_find(reply, "session"),
	    pairs_number(reply, "is-flight") ? "snapshots " : "",
	    output ? "to " : "through the pipe", output ?: "",
	    pairs_find(reply, "enable") ? "lttctf start" : "lttctf enable PATTERN");
}

int create_session(struct pairs *settings)
{
	struct output_dir output = { 0 };
	struct pairs request;
	int status = EXIT_FAILURE;

	interrupt_defer();
	if (pairs_find(settings, "pipe") ||
	    output_dir_prepare(&output, pairs_find(settings, "output"),
			       pairs_find(settings, "name"))) {
		settings_make_paths_absolute(settings, output.path);
		request = request_for("create", NULL);
		request_add_settings(&request, settings);
		status = ask_daemon(DAEMON_ALWAYS, request, show);
		if (status)
			output_dir_undo(&output);
	}
	free(output.path);
	return status;
}

static int create(const struct arguments *arguments)
{
	char *patterns = settings_join_patterns(&arguments->options, NULL, 0);
	struct pairs settings = { 0 };
	int status;

	pairs_add(&settings, "name", arguments->operands[0]);
	settings_add_setup(&settings, &arguments->options);
	settings_add_rules(&settings, &arguments->options, patterns, NULL);
	status = fail_with(EXIT_USAGE, settings_check(&settings, LTTCTF_ON_FULL_DISCARD)) ?:
			 create_session(&settings);
	pairs_free(&settings);
	free(patterns);
	return status;
}

/* clang-format off */
const struct command_spec create_command = {
	.name = "create",
	.summary = "make a named session",
	.usage = "lttctf create NAME [OPTION]...",
	.description =
		"Makes a session, which becomes the current one, and starts the daemon if need be. It traces\n"
		"this user's programs that are linked with liblttctf, or prepared by `lttctf run` or `attach`.",
	.options = OPTIONS(
		OPTION("output", 'o', "DIR",
		       "a new or empty directory (default: lttctf-NAME-DATE-TIME)",
		       COMPLETE_DIRECTORY),
		OPTION("on-full", 0, "POLICY",
		       "when a buffer is full: discard (default), wait or overwrite",
		       .choices = "wait discard overwrite"),
		SETUP_OPTIONS,
		OPTION("event", 'e', "PATTERN", "as `lttctf enable`, with these:",
		       COMPLETE_PATTERN),
		QUALIFIER_OPTIONS, HELP_OPTION),
	.example =
		"lttctf create web --flight -e 'app:*' --snapshot-on app:slow --filter 'ms > 100'",
	.max_operands = 1,
	.needs = "a name for the session, as in `lttctf create web`",
	.run = CODE(create),
};
/* clang-format on */
