/* lttctf enable and disable: change a session's rules. */
#include "tools/common/message.h"
#include "tools/ctl/cli/settings.h"
#include "tools/ctl/client/connection.h"

static void show(const struct pairs *reply)
{
	const char *name = pairs_find(reply, "session");

	if (!pairs_find(reply, "enable") && !pairs_find(reply, "snapshot-on"))
		say("%s now records nothing", name);
	else if (strcmp(pairs_find(reply, "phase"), "running") != 0)
		say("%s has its rules, and is stopped; next: lttctf start", name);
}

static int change_rules(const struct arguments *arguments, struct pairs *settings)
{
	struct pairs as_flight = { 0 };
	int status;

	/* Whether a trigger suits the session is for the daemon to say. */
	pairs_add(&as_flight, "flight", "yes");
	pairs_add_all(&as_flight, settings);
	status = fail_with(EXIT_USAGE, settings_check(&as_flight, LTTCTF_ON_FULL_OVERWRITE));
	if (!status)
		status = ask_for_change(pairs_find(&arguments->options, "session"), settings, show);
	pairs_free(&as_flight);
	pairs_free(settings);
	return status;
}

static int enable(const struct arguments *arguments)
{
	const struct pairs *options = &arguments->options;
	char *patterns = settings_join_patterns(options, arguments->operands, arguments->count);
	struct pairs settings = { 0 };

	if (!patterns && !pairs_find(options, "snapshot-on"))
		return fail_with(EXIT_USAGE,
				 xstrdup("enable needs a pattern, as in `lttctf enable 'app:*'`"));
	settings_add_rules(&settings, options, patterns, NULL);
	free(patterns);
	return change_rules(arguments, &settings);
}

static int disable(const struct arguments *arguments)
{
	struct pairs settings = { 0 };

	pairs_adopt(
		&settings, "disable",
		settings_join_patterns(&arguments->options, arguments->operands, arguments->count));
	return change_rules(arguments, &settings);
}

/* clang-format off */
const struct command_spec enable_command = {
	.name = "enable",
	.summary = "have it record some events",
	.usage = "lttctf enable PATTERN... [OPTION]...",
	.description =
		"Has the session record the events that match: a glob such as 'app:*' or a group such as\n"
		"@memory; commas join, a leading ! excludes. It holds in every program when this returns.\n"
		"Rules add up, but enabling a pattern again replaces its options.",
	.options = OPTIONS(
		OPTION("event", 'e', "PATTERN", NULL),
		QUALIFIER_OPTIONS, SESSION_OPTION, HELP_OPTION),
	.example = "lttctf enable libc:malloc --filter 'size > 1000000' --stacks",
	.max_operands = INT_MAX,
	.operand_completion = COMPLETE_PATTERN,
	.run = CODE(enable),
};
/* clang-format on */

const struct command_spec disable_command = {
	.name = "disable",
	.summary = "have it leave some out",
	.usage = "lttctf disable PATTERN... [OPTION]...",
	.description =
		"Has the session record none of the events that match, whichever rules had enabled them.",
	.options = OPTIONS(SESSION_OPTION, HELP_OPTION),
	.example = "lttctf disable libc:free",
	.max_operands = INT_MAX,
	.operand_completion = COMPLETE_PATTERN,
	.needs = "a pattern, as in `lttctf disable libc:free`",
	.run = CODE(disable),
};
