/* lttctf recover: makes a trace of the events that a killed daemon left in buffer files. */
#include <sys/stat.h>
#include <unistd.h>

#include "liblttctf/layout.h"
#include "tools/common/io.h"
#include "tools/common/listing.h"
#include "tools/common/message.h"
#include "tools/common/private-rundir.h"
#include "tools/common/user-rundir.h"
#include "tools/ctl/arguments.h"
#include "tools/ctl/commands.h"
#include "tools/ctl/connection.h"
#include "tools/ctl/output-dir.h"
#include "tools/ctl/totals.h"

static const char help[] =
	"Usage: lttctf recover [RUNTIME-DIRECTORY] [OPTION]...\n"
	"\n"
	"Stores the events that are left in buffer files when a daemon was killed, along with its\n"
	"`lttctf record` or on its own, and ends its sessions. Without a directory it looks in all of\n"
	"this user's. To have named sessions go on instead, use any session command.\n"
	"\n"
	"  -o, --output DIR        a new or empty directory (default: add to each session's own)\n" HELP_HELP
	"\n"
	"Example:\n"
	"  lttctf recover -o rest\n";

struct recovery {
	const char *chosen;
	struct output_dir output;
	unsigned int sessions;
	int status;
};

static bool is_abandoned(const char *path)
{
	struct listing files = listing_open(AT_FDCWD, path);
	struct stat status;
	bool has_files = false;

	for (int i = 0; i < files.count; i++)
		has_files |= strncmp(listing_name(&files, i), LTTCTF_BUFFER_PREFIX,
				     strlen(LTTCTF_BUFFER_PREFIX)) == 0;
	has_files = (has_files || rundir_has_sessions(files.fd)) && fstat(files.fd, &status) == 0 &&
		    status.st_uid == geteuid() && !rundir_has_daemon(files.fd);
	listing_close(&files);
	return has_files;
}

static void recover_from(struct recovery *recovery, const char *path)
{
	struct connection connection = CONNECTION(DAEMON_PRIVATE);
	struct pairs request = request_for("resume", NULL);
	char *rundir = absolute_path(path);
	struct pairs reply = { 0 };
	bool is_done;

	connection.rundir = rundir;
	pairs_give(&request, "recover-to", absolute_path(recovery->output.path));
	if (recovery->chosen)
		pairs_add(&request, "redirect", "yes");
	is_done = connection_ask(&connection, request, &reply) &&
		  connection_ask(&connection, request_for("shutdown", NULL), &reply);
	totals_say_sessions(&reply, "recovered");
	recovery->sessions += pairs_find(&reply, "session") != NULL;
	recovery->status |= is_done ? reply_status(&reply) : EXIT_FAILURE;
	connection_close(&connection, true);
	pairs_free(&reply);
	free(rundir);
}

static int recover(const struct arguments *arguments)
{
	struct recovery recovery = { .chosen = pairs_find(&arguments->options, "output") };
	struct pairs rundirs = { 0 };

	pairs_add(&rundirs, "path", arguments->count ? arguments->operands[0] : user_rundir_path());
	private_rundir_find_all(arguments->count ? arguments->operands[0] : NULL, &rundirs);
	FOR_EACH_PAIR(rundir, &rundirs) {
		if (recovery.status || !is_abandoned(rundir->value))
			continue;
		if (recovery.output.path ||
		    output_dir_prepare(&recovery.output, recovery.chosen, "recovered"))
			recover_from(&recovery, rundir->value);
		else
			recovery.status = EXIT_FAILURE;
	}
	pairs_free(&rundirs);
	output_dir_undo(&recovery.output);
	free(recovery.output.path);
	if (recovery.status || recovery.sessions)
		return recovery.status;
	say("there is nothing to recover in %s: no killed daemon has left events; when only `lttctf "
	    "record` is killed, its daemon finishes the trace",
	    arguments->count ? arguments->operands[0] : "this user's runtime directories");
	return EXIT_FAILURE;
}

int command_recover(int argc, char **argv)
{
	static const struct syntax syntax = { "recover", help, TAKES_OUTPUT, 1, NULL };

	return arguments_main(&syntax, recover, argc, argv);
}
