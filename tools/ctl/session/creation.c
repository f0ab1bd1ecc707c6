#include "tools/ctl/session/creation.h"

#include "tools/common/message.h"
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
