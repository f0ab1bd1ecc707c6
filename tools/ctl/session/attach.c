/* lttctf attach and detach: load the shim into running processes for named sessions, and undo it.
 */
#include "tools/common/message.h"
#include "tools/common/quote.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/cli/interrupt.h"
#include "tools/ctl/target/setup.h"
#include "tools/ctl/target/shim-state.h"
#include "tools/protocol/mapped-rundir.h"
#include "tools/protocol/private-rundir.h"
#include "tools/protocol/user-rundir.h"

#define NO_FOLLOW_OPTION OPTION("no-follow", 0, NULL, "leave descendants out")

/* Each process is taken by itself, since each may use another runtime directory. */
static int for_each_pid(const struct arguments *arguments,
			bool (*act)(struct target_setup *setup, struct connection *daemon))
{
	struct targets named = { 0 };
	char *error = NULL;
	int status;

	for (int i = 0; i < arguments->count && !error; i++)
		error = targets_parse(&named, arguments->operands[i]);
	status = fail_with(EXIT_USAGE, error);
	interrupt_defer();
	for (size_t i = 0; status != EXIT_USAGE && i < named.count && !interrupt_is_pending();
	     i++) {
		struct connection daemon = CONNECTION(DAEMON_ON_DEMAND);
		struct target_setup setup = { .needs.shim = true };

		free(setup_read_options(&setup, &arguments->options));
		targets_add(&setup.targets, named.items[i].pid);
		if (!act(&setup, &daemon))
			status = EXIT_FAILURE;
		connection_close(&daemon, false);
		setup_free(&setup);
	}
	targets_free(&named);
	return status;
}

static bool is_in_recording(const struct target_setup *setup)
{
	const struct target *target = setup->targets.items;
	bool is_taken = setup->rundir && private_rundir_is_in_use(setup->rundir);

	if (is_taken)
		say("%s (pid %d) belongs to a running `lttctf record` or `lttctf report`; let that "
		    "end first",
		    target->title, target->pid);
	return is_taken;
}

static void say_attached(const struct target_setup *setup)
{
	char *names = targets_describe(&setup->targets);
	char *own = realpath(user_rundir_path(), NULL);
	char *used = realpath(setup->rundir, NULL);
	char *word = quote_for_shell(setup->rundir);

	if (own && used && strcmp(own, used) == 0)
		say("sessions now reach %s; next: lttctf watch, or lttctf create NAME", names);
	else
		say("sessions now reach %s, if they are made with LTTCTF_RUNDIR=%s", names, word);
	free(word);
	free(used);
	free(own);
	free(names);
}

static bool attach_one(struct target_setup *setup, struct connection *daemon)
{
	if (!setup_check(setup) || is_in_recording(setup))
		return false;
	daemon->rundir = setup->rundir ?: user_rundir_path();
	if (!setup_start(setup, daemon))
		return false;
	say_attached(setup);
	return setup->targets.items->reach == REACH_ALL;
}

static int attach(const struct arguments *arguments)
{
	return for_each_pid(arguments, attach_one);
}

static void explain_not_attached(struct target *target)
{
	if (!target_is_alive(target))
		say("there is no process %d; `ps` or `pidof NAME` gives the id", target->pid);
	else if (shim_state_of(target->pid).is_preloaded)
		say("%s (pid %d) has had the shim from its start, so it cannot be detached; `lttctf "
		    "untrack --pid %d` leaves it out of a session",
		    target->title, target->pid, target->pid);
	else
		say("%s (pid %d) is not attached; `lttctf list` shows the processes that sessions "
		    "reach",
		    target->title, target->pid);
}

/* Marks those that were not attached as left out. */
static bool ask_to_detach(struct targets *targets, struct connection *daemon)
{
	struct pairs request = request_for("detach", NULL);
	struct pairs reply = { 0 };
	bool has_result;

	FOR_EACH_TARGET(target, targets)
		pairs_add_number(&request, "pid", target->pid);
	has_result = connection_ask(daemon, request, &reply);
	FOR_EACH_PAIR(pair, &reply) {
		struct target *target =
			targets_find(targets, (int32_t)strtol(pair->value, NULL, 10));

		if (pair_is(pair, "detached") && target)
			target->is_left_out = false;
	}
	pairs_free(&reply);
	return has_result;
}

static bool detach_one(struct target_setup *setup, struct connection *daemon)
{
	struct targets *targets = &setup->targets;
	char *names;

	targets_add_descendants(targets);
	FOR_EACH_TARGET(target, targets) {
		setup->rundir = setup->rundir ?: rundir_serving(target->pid);
		target->is_left_out = true;
	}
	daemon->rundir = setup->rundir;
	if (is_in_recording(setup) || (setup->rundir && !ask_to_detach(targets, daemon)))
		return false;
	if (!targets_first(targets)) {
		explain_not_attached(targets->items);
		return false;
	}
	names = targets_describe(targets);
	say("detached %s", names);
	free(names);
	return true;
}

static int detach(const struct arguments *arguments)
{
	return for_each_pid(arguments, detach_one);
}

/* clang-format off */
const struct command_spec attach_command = {
	.name = "attach",
	.summary = "load the shim into a running process, for sessions to trace",
	.usage = "lttctf attach [OPTION]... PID...",
	.description =
		"Lets sessions reach running processes and their descendants, as if `lttctf run` had started\n"
		"them. One thread of each pauses for a few milliseconds. Nothing is recorded until a session\n"
		"asks for it. For a single recording, `lttctf record -p PID` needs neither step.",
	.options = OPTIONS(NO_FOLLOW_OPTION, DESPITE_SECCOMP_OPTION, HELP_OPTION),
	.notes = "Exits with 1 if a process that was named could not be attached; the others still are.",
	.example = "lttctf attach $(pidof redis-server)",
	.max_operands = INT_MAX,
	.needs = "the id of a running process, as in `lttctf attach 4121`",
	.operand_completion = COMPLETE_ANY_PID,
	.run = CODE(attach),
};

const struct command_spec detach_command = {
	.name = "detach",
	.summary = "let its calls go straight to libc again",
	.usage = "lttctf detach [OPTION]... PID...",
	.description =
		"Ends the attachment of processes and their descendants, without pausing them. The shim stays\n"
		"mapped, for a later attach, and sessions still reach a program's own tracepoints.",
	.options = OPTIONS(NO_FOLLOW_OPTION, HELP_OPTION),
	.example = "lttctf detach $(pidof redis-server)",
	.max_operands = INT_MAX,
	.needs = "the id of an attached process, as in `lttctf detach 4121`",
	.operand_completion = COMPLETE_PID,
	.run = CODE(detach),
};
/* clang-format on */
