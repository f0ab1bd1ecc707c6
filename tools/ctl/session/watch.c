/* lttctf watch: events as they happen. */
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/ctl/cli/settings.h"
#include "tools/ctl/client/connection.h"
#include "tools/ctl/session/live-print.h"
#include "tools/protocol/frame.h"

static struct pairs make_request(const struct pairs *options, const char *patterns)
{
	struct pairs request = request_for("watch", pairs_find(options, "session"));
	struct pairs settings = { 0 };

	if (pairs_find(options, "all"))
		pairs_add(&request, "alone", "yes");
	pairs_adopt(&settings, "name", xformat("watch-%d", getpid()));
	pairs_add(&settings, "buffer-size", "1M");
	pairs_add(&settings, "enable", patterns ?: "*");
	request_add_settings(&request, &settings);
	pairs_free(&settings);
	return request;
}

static void say_what_is_watched(const struct pairs *reply, const char *patterns)
{
	const char *session = pairs_find(reply, "session");

	if (session)
		say("watching what %s records%s; Ctrl-C ends it", session,
		    strcmp(pairs_find(reply, "phase"), "running") ? ", once it is started" : "");
	else
		say("watching %s; Ctrl-C ends it", patterns ?: "everything");
}

static int watch(const struct arguments *arguments)
{
	const struct pairs *options = &arguments->options;
	struct connection connection = CONNECTION(DAEMON_ALWAYS);
	struct live_print_options view = { .wants_json = pairs_find(options, "json") };
	char *patterns = settings_join_patterns(options, NULL, 0);
	int status =
		fail_with(EXIT_USAGE, patterns ? pattern_list_add(&view.patterns, patterns) : NULL);
	struct pairs reply = { 0 };

	if (!status && frame_prepare())
		status = fail_with(EXIT_FAILURE, xstrdup(frame_prepare()));
	if (!status && !connection_ask(&connection, make_request(options, patterns), &reply))
		status = EXIT_FAILURE;
	if (!status) {
		say_what_is_watched(&reply, patterns);
		status = live_print_run(&connection, &view);
	}
	connection_close(&connection, false);
	pattern_list_free(&view.patterns);
	pairs_free(&reply);
	free(patterns);
	return status;
}

/* clang-format off */
const struct command_spec watch_command = {
	.name = "watch",
	.summary = "show events as they happen",
	.usage = "lttctf watch [OPTION]...",
	.description =
		"Shows what the current session records, as it happens, until Ctrl-C or the session's end. With\n"
		"no session that has rules it shows the events of this user's programs by itself. It has\n"
		"buffers of its own, so a slow terminal holds up no program and takes nothing from a trace.",
	.options = OPTIONS(
		OPTION("event", 'e', "PATTERN", "only these events", COMPLETE_PATTERN),
		OPTION("all", 0, NULL, "whether or not a session records them"),
		OPTION("json", 0, NULL, "one object for each event"),
		SESSION_OPTION, HELP_OPTION),
	.example = "lttctf watch -e 'app:*'",
	.run = CODE(watch),
};
/* clang-format on */
