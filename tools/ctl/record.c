/* lttctf record: runs a program under a daemon of its own. */
#include <fcntl.h>
#include <unistd.h>

#include "liblttctf/settings.h"
#include "tools/common/alloc.h"
#include "tools/common/message.h"
#include "tools/common/obstacle.h"
#include "tools/common/private-rundir.h"
#include "tools/common/quote.h"
#include "tools/common/units.h"
#include "tools/ctl/call/report.h"
#include "tools/ctl/call/table.h"
#include "tools/ctl/commands.h"
#include "tools/ctl/daemon-client.h"
#include "tools/ctl/environment.h"
#include "tools/ctl/launch.h"
#include "tools/ctl/locate.h"
#include "tools/ctl/output-dir.h"
#include "tools/ctl/record-options.h"

struct recording {
	struct record_options options;
	struct inheritance inheritance;
	char *program;
	char *daemon;
	char *shim;
	char *rundir;
	struct output_dir output;
	struct daemon_client client;
};

/* Else a socket of ours could take a closed one's number. The program still finds it closed. */
static void reserve_standard_descriptors(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

static bool start_session(struct recording *recording)
{
	const struct record_options *options = &recording->options;
	struct daemon_client *client = &recording->client;

	if (!daemon_client_start(client, recording->daemon, recording->rundir))
		return false;
	for (size_t i = 0; i < options->setting_count; i++) {
		if (!daemon_client_request(client, options->settings[i].name,
					   options->settings[i].value))
			return false;
	}
	return daemon_client_request(client, "output", recording->output.path) &&
	       daemon_client_request(client, "start", "") &&
	       call_table_publish(&options->calls.prototypes, recording->rundir);
}

static void say_closing_line(const struct session_totals *totals, const char *directory)
{
	char *as_operand = xformat("%s%s", directory[0] == '-' ? "./" : "", directory);
	char *word = quote_for_shell(as_operand);
	char *overwritten = totals->overwritten ? xformat(", %s overwritten",
							  format_count(totals->overwritten).text) :
						  xstrdup("");

	say("%s %s from %s %s, %s lost%s, %s in %s%s%s", format_count(totals->events).text,
	    plural(totals->events, "event", "events"), format_count(totals->processes).text,
	    plural(totals->processes, "process", "processes"), format_count(totals->lost).text,
	    overwritten, format_size(totals->bytes).text, directory,
	    totals->processes ? "; next: lttctf print " : "", totals->processes ? word : "");
	free(overwritten);
	free(word);
	free(as_operand);
}

static void warn_if_untraceable(const struct recording *recording)
{
	const char *obstacle = obstacle_to_tracing(recording->program);

	if (obstacle)
		say("%s %s", recording->options.program[0], obstacle);
}

static int run_and_finish(struct recording *recording)
{
	const struct session_totals *totals = &recording->client.totals;
	struct outcome outcome;
	bool is_stored;

	warn_if_untraceable(recording);
	if (recording->options.no_follow)
		setenv(LTTCTF_NO_FOLLOW_VARIABLE, "1", 1);
	outcome = launch(recording->program, recording->options.program, &recording->inheritance);
	if (!outcome.has_run) {
		output_dir_undo(&recording->output);
		return outcome.exit_status;
	}
	call_report(&recording->options.calls.prototypes, recording->rundir);
	is_stored = daemon_client_request(&recording->client, "finish", "");
	if (totals->are_known)
		say_closing_line(totals, recording->output.path);
	return is_stored ? outcome.exit_status : EXIT_OWN_FAILURE;
}

static int record_to_output(struct recording *recording)
{
	int status = EXIT_OWN_FAILURE;
	char *error;

	recording->rundir = private_rundir_make(&error);
	if (!recording->rundir) {
		say("%s", error);
		free(error);
		output_dir_undo(&recording->output);
		return status;
	}
	if (start_session(recording) && environment_add_shim(recording->shim, recording->rundir))
		status = run_and_finish(recording);
	else
		output_dir_undo(&recording->output);
	daemon_client_stop(&recording->client);
	private_rundir_remove(recording->rundir);
	return status;
}

static int record(struct recording *recording)
{
	const char *name = recording->options.program[0];
	int status = EXIT_OWN_FAILURE;

	reserve_standard_descriptors();
	launch_hold_signals(&recording->inheritance);
	recording->program = locate_program(name, &status);
	recording->daemon = recording->program ? locate_daemon() : NULL;
	recording->shim = recording->daemon ? locate_shim() : NULL;
	if (!recording->shim ||
	    !output_dir_prepare(&recording->output, recording->options.session.output, name))
		return status;
	return record_to_output(recording);
}

int command_record(int argc, char **argv)
{
	struct recording recording = { 0 };
	enum parse_result result;
	int status;

	out_of_memory_status = EXIT_OWN_FAILURE;
	result = record_options_parse(&recording.options, argc, argv);
	if (result == OPTIONS_READ)
		status = record(&recording);
	else
		status = result == OPTIONS_HELP_SHOWN ? EXIT_SUCCESS : EXIT_OWN_FAILURE;
	record_options_free(&recording.options);
	free(recording.program);
	free(recording.daemon);
	free(recording.shim);
	free(recording.rundir);
	free(recording.output.path);
	return status;
}
