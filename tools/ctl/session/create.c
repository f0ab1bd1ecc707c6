/* lttctf create: makes a named session. */
#include "tools/ctl/commands.h"
#include "tools/ctl/session/creation.h"

static const char help[] =
	"Usage: lttctf create NAME [OPTION]...\n"
	"\n"
	"Makes a session, which becomes the current one, and starts the daemon if need be. It traces\n"
	"this user's programs that are linked with liblttctf or were started by `lttctf run`.\n"
	"\n"
	"  -o, --output DIR        a new or empty directory (default: lttctf-NAME-DATE-TIME)\n"
	"      --on-full POLICY    when a buffer is full: discard (default), wait or overwrite\n" SETUP_HELP
	"  -e, --event PATTERN     as `lttctf enable`, with these:\n" QUALIFIERS_HELP HELP_HELP "\n"
	"Example:\n"
	"  lttctf create web --flight -e 'app:*' --snapshot-on app:slow --filter 'ms > 100'\n";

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

int command_create(int argc, char **argv)
{
	static const struct syntax syntax = {
		"create", help, TAKES_OUTPUT | TAKES_SETUP | TAKES_EVENTS | TAKES_QUALIFIERS, 1,
		"a name for the session, as in `lttctf create web`"
	};

	return arguments_main(&syntax, create, argc, argv);
}
