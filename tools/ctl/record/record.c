/* lttctf record: runs a program under a daemon of its own. */
#include "tools/ctl/record/record.h"

#include "tools/common/message.h"
#include "tools/common/preload-check.h"
#include "tools/ctl/call/option.h"
#include "tools/ctl/call/table.h"
#include "tools/ctl/call/warnings.h"
#include "tools/ctl/cli/output-dir.h"
#include "tools/ctl/cli/settings.h"
#include "tools/ctl/cli/summary-line.h"
#include "tools/ctl/client/environment.h"
#include "tools/ctl/client/locate.h"
#include "tools/ctl/record/last-events.h"
#include "tools/protocol/private-rundir.h"

struct recording {
	const struct arguments *arguments;
	struct pairs settings;
	struct call_options calls;
	struct signal_state program_signals;
	char *program;
	char *shim;
	char *rundir;
	struct output_dir output;
	struct connection daemon;
	bool has_events_left;
};

static char *add_rules(struct recording *recording)
{
	const struct pairs *options = &recording->arguments->options;
	char *typed = settings_join_patterns(options, NULL, 0);
	struct pattern_list list = { 0 };
	char *error = typed ? pattern_list_add(&list, typed) : NULL;
	bool adds_calls = call_options_need_pattern(&recording->calls, &list);
	char *patterns = xformat("%s%s", typed ?: "*", adds_calls ? ",call:*" : "");

	settings_add_rules(&recording->settings, options, patterns, adds_calls ? "call:*" : "*");
	pattern_list_free(&list);
	free(patterns);
	free(typed);
	return error;
}

static char *read_options(struct recording *recording)
{
	const struct pairs *options = &recording->arguments->options;
	char *error = NULL;

	FOR_EACH_PAIR(option, options) {
		if (!error && pair_is(option, "call"))
			error = call_options_add(&recording->calls, option->value);
	}
	if (!error && pairs_find(options, "flight") &&
	    (pairs_find(options, "keep") || pairs_find(options, "on-rotate")))
		return xstrdup(
			"record --flight writes one trace, so leave out --keep and --on-rotate; they "
			"are for the snapshots of `lttctf create --flight`");
	pairs_add(&recording->settings, "name", "record");
	settings_add_setup(&recording->settings, options);
	return error					     ?:
		       call_options_check(&recording->calls) ?:
		       add_rules(recording)		     ?:
		       settings_check(&recording->settings, LTTCTF_ON_FULL_WAIT);
}

static bool start_session(struct recording *recording)
{
	struct pairs request = request_for("create", NULL);
	struct connection *daemon = &recording->daemon;
	struct pairs reply = { 0 };

	settings_make_paths_absolute(&recording->settings, recording->output.path);
	request_add_settings(&request, &recording->settings);
	daemon->rundir = recording->rundir;
	daemon->has_session = connection_ask(daemon, request, &reply);
	pairs_free(&reply);
	return daemon->has_session &&
	       call_table_publish(&recording->calls.prototypes, recording->rundir);
}

static int finish(struct recording *recording, const struct outcome *outcome)
{
	struct pairs reply = { 0 };
	int status = EXIT_OWN_FAILURE;

	call_warn_unrecorded(&recording->calls.prototypes, recording->rundir);
	recording->has_events_left =
		!connection_ask(&recording->daemon, request_for("destroy", NULL), &reply);
	if (!recording->has_events_left) {
		last_events_show(&reply, recording->arguments->operands[0], outcome);
		status = reply_status(&reply) ? EXIT_OWN_FAILURE : outcome->exit_status;
		summary_line_say("", &reply, recording->output.path, true);
	} else if (!recording->daemon.gave_up_waiting) {
		say("the trace is not finished; `lttctf recover` stores the events that are left");
	}
	pairs_free(&reply);
	return status;
}

static int run_and_finish(struct recording *recording)
{
	char **command = recording->arguments->operands;
	const char *obstacle = preload_check(recording->program);
	struct outcome outcome;

	if (obstacle) {
		say("%s %s", command[0], obstacle);
		recording->daemon.known_notice =
			xformat("%s %s", basename(recording->program), obstacle);
	}
	outcome = launch(recording->program, command, &recording->program_signals,
			 &recording->daemon);
	if (outcome.has_run)
		return finish(recording, &outcome);
	output_dir_undo(&recording->output);
	return outcome.exit_status;
}

static int record_to_output(struct recording *recording)
{
	bool no_follow = pairs_find(&recording->arguments->options, "no-follow");
	int status = EXIT_OWN_FAILURE;
	char *error = NULL;

	recording->rundir = private_rundir_make(&error);
	if (!recording->rundir) {
		output_dir_undo(&recording->output);
		return fail_with(status, error);
	}
	if (start_session(recording) &&
	    environment_add_shim(recording->shim, recording->rundir, no_follow))
		status = run_and_finish(recording);
	else
		output_dir_undo(&recording->output);
	connection_close(&recording->daemon, false);
	if (!recording->has_events_left)
		private_rundir_remove(recording->rundir);
	return status;
}

static int locate_and_record(struct recording *recording)
{
	const char *name = recording->arguments->operands[0];
	const struct pairs *settings = &recording->settings;
	int status = EXIT_OWN_FAILURE;

	launch_block_signals(&recording->program_signals);
	recording->program = locate_program(name, &status);
	recording->shim = recording->program ? locate_shim() : NULL;
	if (!recording->shim ||
	    (!pairs_find(settings, "pipe") &&
	     !output_dir_prepare(&recording->output, pairs_find(settings, "output"), name)))
		return status;
	return record_to_output(recording);
}

int record_program(const struct arguments *arguments, bool *is_unfinished)
{
	struct recording recording = { arguments, .daemon = CONNECTION(DAEMON_PRIVATE) };
	int status;

	out_of_memory_status = EXIT_OWN_FAILURE;
	status = fail_with(EXIT_OWN_FAILURE, read_options(&recording)) ?:
			 locate_and_record(&recording);
	pairs_free(&recording.settings);
	prototype_list_free(&recording.calls.prototypes);
	free(recording.program);
	free(recording.shim);
	free(recording.rundir);
	free(recording.output.path);
	*is_unfinished = recording.has_events_left;
	return status;
}

static int record(const struct arguments *arguments)
{
	return record_program(arguments, &(bool){ false });
}

/* clang-format off */
const struct command_spec record_command = {
	.name = "record",
	.summary = "run a program and write a trace of it",
	.usage = "lttctf record [OPTION]... -- PROGRAM [ARG]...",
	.description =
		"Runs PROGRAM and writes a CTF trace of it and of every process that it starts.",
	.options = OPTIONS(
		OPTION("output", 'o', "DIR",
		       "a new or empty directory (default: lttctf-PROGRAM-DATE-TIME)",
		       COMPLETE_DIRECTORY),
		OPTION("event", 'e', "PATTERN",
		       "what to record (default: everything); a glob such as 'app:*'\n"
		       "or a group such as @memory; commas join, a leading ! excludes",
		       COMPLETE_PATTERN),
		QUALIFIER_OPTIONS,
		OPTION("call", 0, "PROTOTYPE",
		       "also record a library function, as in 'int puts(const char *s)'"),
		OPTION("call", 0, "@FILE", "the same for each prototype in FILE"),
		NO_FOLLOW_OPTION, ON_FULL_OPTION, SETUP_OPTIONS, HELP_OPTION),
	.notes =
		"With --flight, a process's events are saved when it ends, and shown if it crashed.\n"
		"Exits as PROGRAM did, or 128+N after signal N; 125 if lttctf itself failed, 126 if PROGRAM\n"
		"could not be run, and 127 if it was not found.",
	.example = "lttctf record -o trace -e '@files,!libc:close' -- cat /etc/passwd",
	.program = PROGRAM_IS_OPERANDS,
	.needs = "a program to run, as in `lttctf record -- ls -l`",
	.run = CODE(record),
};
/* clang-format on */
