/* lttctf track and untrack: choose a session's processes. */
#include "tools/common/message.h"
#include "tools/common/procfs.h"
#include "tools/ctl/cli/settings.h"
#include "tools/ctl/client/connection.h"
#include "tools/ctl/session/traceable-processes.h"
#include "tools/protocol/probe.h"

/* clang-format off */
#define PROCESS_OPTIONS \
	OPTION("pid", 0, "N", "this process, without its children", COMPLETE_PID), \
	OPTION("name", 0, "GLOB", "every process whose program has such a name", \
	       COMPLETE_PROCESS_NAME), \
	OPTION("all", 0, NULL, "every process")
/* clang-format on */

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
		char *message = nearest_message(
			&nearest, problem,
			"`lttctf list` shows those that can, and `lttctf attach PID` adds one");

		say("%s", message);
		free(message);
	}
	nearest_free(&nearest);
}

/* The probe reaches a process that has no runtime. */
static bool is_for_probe(const struct track_entry *entry, const struct rule_list *rules)
{
	return entry->pid && rules_need_probe(rules) &&
	       procfs_exit_status(entry->pid) == PROCFS_STILL_RUNS;
}

static void show(const struct pairs *reply)
{
	struct track_list tracking = { 0 };
	struct traceable_processes processes = traceable_processes_find();
	struct rule_list rules = { 0 };
	bool tracks_some = false;

	FOR_EACH_PAIR(pair, reply) {
		if (is_track_setting(pair->name))
			free(track_list_set(&tracking, pair->name, pair->value));
		else if (is_rule_setting(pair->name))
			free(rule_list_set(&rules, pair->name, pair->value));
	}
	for (size_t i = 0; i < tracking.count; i++) {
		tracks_some |= tracking.items[i].is_tracked;
		if (tracking.items[i].is_tracked && !is_for_probe(&tracking.items[i], &rules))
			warn_if_unmatched(&tracking.items[i], &processes);
	}
	if (!tracks_some && tracking.count && strcmp(tracking.items[0].glob, "*") == 0)
		say("%s now tracks no process; `lttctf track --all` takes all in again",
		    pairs_find(reply, "session"));
	rule_list_free(&rules);
	track_list_free(&tracking);
	free(processes.items);
}

static int change_tracking(const struct arguments *arguments)
{
	const char *verb = arguments->command->name;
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

const struct command_spec track_command = {
	.name = "track",
	.summary = "narrow it to some processes",
	.usage = "lttctf track (--pid N | --name GLOB | --all)... [OPTION]...",
	.description =
		"Narrows the session to these processes and any that it was narrowed to before.",
	.options = OPTIONS(PROCESS_OPTIONS, SESSION_OPTION, HELP_OPTION),
	.example = "lttctf track --name 'nginx*'",
	.run = CODE(change_tracking),
};

const struct command_spec untrack_command = {
	.name = "untrack",
	.summary = "leave some processes out",
	.usage = "lttctf untrack (--pid N | --name GLOB | --all)... [OPTION]...",
	.description =
		"Leaves these processes out of the session. `lttctf track --all` takes all in again.",
	.options = OPTIONS(PROCESS_OPTIONS, SESSION_OPTION, HELP_OPTION),
	.example = "lttctf untrack --name sleep",
	.run = CODE(change_tracking),
};
