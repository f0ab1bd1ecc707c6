/* lttctf track and untrack: choose a session's processes. */
#include "tools/common/message.h"
#include "tools/ctl/cli/settings.h"
#include "tools/ctl/client/connection.h"
#include "tools/ctl/commands.h"
#include "tools/ctl/session/traceable-processes.h"

#define OPTIONS_HELP                                                              \
	"      --pid N             this process, without its children\n"          \
	"      --name GLOB         every process whose program has such a name\n" \
	"      --all               every process\n" SESSION_HELP HELP_HELP

static const char track_help[] =
	"Usage: lttctf track (--pid N | --name GLOB | --all)... [OPTION]...\n"
	"\n"
	"Narrows the session to these processes and any that it was narrowed to before.\n"
	"\n" OPTIONS_HELP "\n"
	"Example:\n"
	"  lttctf track --name 'nginx*'\n";

static const char untrack_help[] =
	"Usage: lttctf untrack (--pid N | --name GLOB | --all)... [OPTION]...\n"
	"\n"
	"Leaves these processes out of the session. `lttctf track --all` takes all in again.\n"
	"\n" OPTIONS_HELP "\n"
	"Example:\n"
	"  lttctf untrack --name sleep\n";

static void warn_if_unmatched(const struct track_entry *entry,
			      const struct traceable_processes *processes)
{
	struct nearest nearest = { 0 };
	bool has_match = false;

	for (size_t i = 0; i < processes->count; i++) {
		has_match |= track_entry_matches(entry, processes->items[i].pid,
						 processes->items[i].program);
		if (!entry->pid)
			nearest_consider(&nearest, entry->glob, processes->items[i].program);
	}
	if (!has_match) {
		char *problem =
			entry->pid ?
				xformat("pid %d is no process that can be traced", entry->pid) :
				xformat("no process that can be traced is named \"%s\" yet",
					entry->glob);
		char *message =
			nearest_message(&nearest, problem, "`lttctf list` shows those that can");

		say("%s", message);
		free(message);
	}
	nearest_free(&nearest);
}

static void show(const struct pairs *reply)
{
	struct track_list tracking = { 0 };
	struct traceable_processes processes = traceable_processes_find();
	bool tracks_some = false;

	FOR_EACH_PAIR(pair, reply) {
		if (is_track_setting(pair->name))
			free(track_list_set(&tracking, pair->name, pair->value));
	}
	for (size_t i = 0; i < tracking.count; i++) {
		tracks_some |= tracking.items[i].is_tracked;
		if (tracking.items[i].is_tracked)
			warn_if_unmatched(&tracking.items[i], &processes);
	}
	if (!tracks_some && tracking.count && strcmp(tracking.items[0].glob, "*") == 0)
		say("%s now tracks no process; `lttctf track --all` takes all in again",
		    pairs_find(reply, "session"));
	track_list_free(&tracking);
	free(processes.items);
}

static int change_tracking(const struct arguments *arguments, const char *verb)
{
	struct pairs settings = { 0 };
	int status;

	FOR_EACH_PAIR(option, &arguments->options) {
		char *name = xformat("%s-%s", verb, pair_is(option, "pid") ? "pid" : "name");

		if (!pair_is(option, "session"))
			pairs_add(&settings, name, pair_is(option, "all") ? "*" : option->value);
		free(name);
	}
	status =
		fail_with(EXIT_USAGE,
			  settings.count ? settings_check(&settings, LTTCTF_ON_FULL_DISCARD) :
					   xformat("%s needs --pid N, --name GLOB or --all", verb));
	if (!status)
		status =
			ask_for_change(pairs_find(&arguments->options, "session"), &settings, show);
	pairs_free(&settings);
	return status;
}

static int track(const struct arguments *arguments)
{
	return change_tracking(arguments, "track");
}

static int untrack(const struct arguments *arguments)
{
	return change_tracking(arguments, "untrack");
}

int command_track(int argc, char **argv)
{
	static const struct syntax syntax = { "track", track_help,
					      TAKES_SESSION | TAKES_PID | TAKES_NAME | TAKES_ALL, 0,
					      NULL };

	return arguments_main(&syntax, track, argc, argv);
}

int command_untrack(int argc, char **argv)
{
	static const struct syntax syntax = { "untrack", untrack_help,
					      TAKES_SESSION | TAKES_PID | TAKES_NAME | TAKES_ALL, 0,
					      NULL };

	return arguments_main(&syntax, untrack, argc, argv);
}
