#include "tools/ctl/record/recording.h"

#include <unistd.h>

#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/ctl/call/table.h"
#include "tools/ctl/call/warnings.h"
#include "tools/ctl/cli/settings.h"
#include "tools/ctl/cli/summary-line.h"
#include "tools/ctl/record/last-events.h"
#include "tools/protocol/private-rundir.h"

static char *add_rules(struct recording *recording)
{
	const struct pairs *options = &recording->arguments->options;
	char *typed = settings_join_patterns(options, NULL, 0);
	struct pattern_list list = { 0 };
	char *error = typed ? pattern_list_add(&list, typed) : NULL;
	const char *added = call_options_needed_patterns(&recording->calls, &list);
	char *patterns = xformat("%s%s", typed ?: "*", added);

	settings_add_rules(&recording->settings, options, patterns, *added ? added + 1 : "*");
	if (pairs_find(options, "stacks-of")) {
		pairs_add(&recording->settings, "enable", pairs_find(options, "stacks-of"));
		pairs_add(&recording->settings, "stacks", "yes");
	}
	pattern_list_free(&list);
	free(patterns);
	free(typed);
	return error;
}

static char *read_duration(struct recording *recording)
{
	const char *text = pairs_find(&recording->arguments->options, "duration");

	if (!text || (parse_duration(text, &recording->duration_ns) && recording->duration_ns))
		return NULL;
	return xformat("--duration cannot be \"%s\"; give a time such as 10s or 5min", text);
}

char *recording_read_options(struct recording *recording)
{
	const struct pairs *options = &recording->arguments->options;
	char *error = read_duration(recording);

	FOR_EACH_PAIR(option, options) {
		if (!error && pair_is(option, "call"))
			error = call_options_add(&recording->calls, option->value);
		if (!error && pair_is(option, "function"))
			error = call_options_add_function(&recording->calls, option->value);
	}
	if (!error && pairs_find(options, "flight") &&
	    (pairs_find(options, "keep") || pairs_find(options, "on-rotate")))
		return xstrdup(
			"record --flight writes one trace, so leave out --keep and --on-rotate; they "
			"are for the snapshots of `lttctf create --flight`");
	pairs_add(&recording->settings, "name", "record");
	settings_add_setup(&recording->settings, options);
	if (pairs_find(options, "viewer"))
		pairs_add(&recording->settings, "viewer", pairs_find(options, "viewer"));
	return error									?:
		       call_options_check(&recording->calls)				?:
		       add_rules(recording)						?:
		       scanner_open(&recording->scanner, options, &recording->settings) ?:
		       settings_check(&recording->settings, LTTCTF_ON_FULL_WAIT);
}

static bool choose_daemon(struct recording *recording, const char *shared_rundir)
{
	char *error = NULL;

	if (shared_rundir) {
		recording->rundir = xstrdup(shared_rundir);
		recording->daemon.need = DAEMON_ON_DEMAND;
		private_rundir_visit(shared_rundir);
		pairs_remove(&recording->settings, "name");
		pairs_adopt(&recording->settings, "name", xformat("record-%d", getpid()));
	} else {
		recording->rundir = private_rundir_make(&error);
	}
	recording->daemon.rundir = recording->rundir;
	return !fail_with(EXIT_OWN_FAILURE, error);
}

bool recording_start(struct recording *recording, const char *name, const char *shared_rundir)
{
	struct connection *daemon = &recording->daemon;
	struct pairs *settings = &recording->settings;
	struct pairs reply = { 0 };
	struct pairs request;

	if ((!pairs_find(settings, "pipe") && !pairs_find(settings, "viewer") &&
	     !output_dir_prepare(&recording->output, pairs_find(settings, "output"), name)) ||
	    !choose_daemon(recording, shared_rundir))
		return false;
	settings_make_paths_absolute(settings, recording->output.path);
	request = request_for("create", NULL);
	if (shared_rundir)
		pairs_add(&request, "is-temporary", "yes");
	request_add_settings(&request, settings);
	if (connection_ask(daemon, request, &reply)) {
		daemon->session = xstrdup(pairs_find(settings, "name"));
		daemon->session_id = pairs_number(&reply, "id");
	}
	if (daemon->found_no_daemon)
		say("the recording that traces this process already has no daemon just now; try again");
	pairs_free(&reply);
	return daemon->session && call_table_publish(&recording->calls, recording->rundir);
}

static bool destroy_session(struct recording *recording, struct pairs *reply)
{
	struct connection *daemon = &recording->daemon;
	bool has_ended = connection_ask(daemon, request_for("destroy", daemon->session), reply);

	/* Another command has joined our daemon, which removes the directory after that one. */
	recording->daemon_stays = pairs_find(reply, "daemon-stays");
	if (recording->daemon_stays)
		daemon->pid = 0;
	return has_ended;
}

int recording_finish(struct recording *recording, const char *name, const struct outcome *outcome)
{
	struct connection *daemon = &recording->daemon;
	struct pairs reply = { 0 };
	int status = EXIT_OWN_FAILURE;

	scanner_finish(&recording->scanner, daemon);
	call_warn_unrecorded(&recording->calls, recording->rundir);
	recording->result.is_unfinished = !destroy_session(recording, &reply);
	if (!recording->result.is_unfinished) {
		last_events_show(&reply, name, outcome);
		status = reply_status(&reply) ? EXIT_OWN_FAILURE : outcome->exit_status;
		if (!pairs_find(&recording->settings, "viewer"))
			summary_line_say("", &reply, recording->output.path, true);
	} else if (!daemon->gave_up_waiting) {
		say("the trace is not finished; `lttctf recover` stores the events that are left");
	}
	pairs_free(&reply);
	return status;
}

void recording_abandon(struct recording *recording)
{
	struct connection *daemon = &recording->daemon;
	struct pairs reply = { 0 };

	daemon->hides_notices = true;
	if (daemon->session && destroy_session(recording, &reply) && recording->output.path)
		remove_directory_contents(recording->output.path);
	output_dir_undo(&recording->output);
	pairs_free(&reply);
}

void recording_close(struct recording *recording)
{
	bool is_private = recording->daemon.need == DAEMON_PRIVATE && !recording->daemon_stays;

	scanner_close(&recording->scanner);
	connection_close(&recording->daemon, false);
	if (is_private && recording->rundir && !recording->result.is_unfinished)
		private_rundir_remove(recording->rundir);
	pairs_free(&recording->settings);
	call_options_free(&recording->calls);
	free(recording->rundir);
	free(recording->output.path);
}
