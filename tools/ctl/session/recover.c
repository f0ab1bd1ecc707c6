/* lttctf recover: makes a trace of the events that a killed daemon left in buffer files. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/common/message.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/cli/interrupt.h"
#include "tools/ctl/cli/output-dir.h"
#include "tools/ctl/cli/summary-line.h"
#include "tools/ctl/client/connection.h"
#include "tools/protocol/private-rundir.h"
#include "tools/protocol/user-rundir.h"

struct recovery {
	const char *output_option;
	struct output_dir output;
	unsigned int sessions;
	bool has_left_sessions; /* on hold; that keeps no other directory from being recovered */
	int status;
};

static bool is_abandoned(const char *path)
{
	int rundir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat status;
	bool is_recoverable;

	if (rundir < 0)
		return false;
	/* The order matters, since only a running `record` starts a new daemon. */
	is_recoverable = fstat(rundir, &status) == 0 && status.st_uid == geteuid() &&
			 !private_rundir_is_in_use(path) && !rundir_has_daemon(rundir);
	close(rundir);
	return is_recoverable;
}

static void recover_from(struct recovery *recovery, const char *path)
{
	struct connection connection = CONNECTION(DAEMON_PRIVATE);
	struct pairs request = request_for("shutdown", NULL);
	char *rundir = absolute_path(path);
	struct pairs reply = { 0 };
	bool is_done;
	int status;

	connection.rundir = rundir;
	pairs_adopt(&request, "recover-to", absolute_path(recovery->output.path));
	if (recovery->output_option)
		pairs_add(&request, "redirect", "yes");
	is_done = connection_ask(&connection, request, &reply);
	summary_line_say_sessions(&reply, "recovered");
	recovery->sessions += pairs_find(&reply, "session") != NULL;
	status = is_done ? reply_status(&reply) : EXIT_FAILURE;
	if (pairs_find(&reply, "leaves-session"))
		recovery->has_left_sessions = true;
	else
		recovery->status |= status;
	connection_close(&connection, true);
	/* The daemon does this too, unless it was killed. */
	if (is_done && !pairs_find(&reply, "leaves-session"))
		private_rundir_remove(rundir);
	pairs_free(&reply);
	free(rundir);
}

static int recover(const struct arguments *arguments)
{
	struct recovery recovery = { .output_option = pairs_find(&arguments->options, "output") };
	struct pairs rundirs = { 0 };

	interrupt_defer();
	pairs_add(&rundirs, "path", arguments->count ? arguments->operands[0] : user_rundir_path());
	private_rundir_find_all(arguments->count ? arguments->operands[0] : NULL, &rundirs);
	FOR_EACH_PAIR(rundir, &rundirs) {
		if (recovery.status || !is_abandoned(rundir->value))
			continue;
		if (!rundir_may_hold_events(rundir->value))
			private_rundir_remove(rundir->value);
		else if (recovery.output.path ||
			 output_dir_prepare(&recovery.output, recovery.output_option, "recovered"))
			recover_from(&recovery, rundir->value);
		else
			recovery.status = EXIT_FAILURE;
	}
	pairs_free(&rundirs);
	output_dir_undo(&recovery.output);
	free(recovery.output.path);
	if (recovery.has_left_sessions)
		return EXIT_FAILURE;
	if (recovery.status || recovery.sessions)
		return recovery.status;
	say("there is nothing to recover in %s: no killed daemon has left events; when only `lttctf "
	    "record` is killed, its daemon finishes the trace",
	    arguments->count ? arguments->operands[0] : "this user's runtime directories");
	return EXIT_FAILURE;
}

/* clang-format off */
const struct command_spec recover_command = {
	.name = "recover",
	.summary = "store the events that a killed daemon left",
	.usage = "lttctf recover [RUNTIME-DIRECTORY] [OPTION]...",
	.description =
		"Stores the events that are left in buffer files when a daemon was killed, along with its\n"
		"`lttctf record` or on its own, and ends its sessions. Without a directory it looks in all of\n"
		"this user's. To have named sessions go on instead, use any session command.",
	.options = OPTIONS(
		OPTION("output", 'o', "DIR",
		       "a new or empty directory (default: add to each session's own)",
		       COMPLETE_DIRECTORY),
		HELP_OPTION),
	.example = "lttctf recover -o rest",
	.max_operands = 1,
	.operand_completion = COMPLETE_DIRECTORY,
	.run = CODE(recover),
};
/* clang-format on */
