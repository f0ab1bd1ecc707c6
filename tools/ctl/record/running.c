#include "tools/ctl/record/running.h"

#include <unistd.h>

#include "liblttctf/shared/call-table.h"
#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/ctl/call/lookup.h"
#include "tools/ctl/cli/interrupt.h"
#include "tools/ctl/record/syscalls-way.h"
#include "tools/ctl/target/await.h"
#include "tools/ctl/target/setup.h"
#include "tools/ctl/target/uprobes.h"

/* A runtime directory has one table of functions. */
static bool can_publish_calls(const struct target_setup *setup)
{
	char *path = xformat("%s/" LTTCTF_CALLS_NAME, setup->rundir ?: "");
	bool is_taken = setup->needs.calls && setup->rundir && access(path, F_OK) == 0;

	if (is_taken)
		say("another recording in %s uses --call, and only one can at a time; wait for its "
		    "end, or leave --call out",
		    setup->rundir);
	free(path);
	return !is_taken;
}

static void announce(const struct recording *recording, const struct targets *targets)
{
	const char *verb = pairs_find(&recording->settings, "viewer") ? "watching" : "recording";
	char *names = targets_describe(targets);

	if (!recording->duration_ns)
		say("%s %s; Ctrl-C stops", verb, names);
	else
		say("%s %s for %s; Ctrl-C stops sooner", verb, names,
		    format_exact_duration(recording->duration_ns).text);
	free(names);
}

static int await_and_finish(struct recording *recording, struct targets *targets, const char *name)
{
	enum await_result result;

	announce(recording, targets);
	result = targets_await(targets, &recording->daemon, &recording->scanner,
			       recording->duration_ns);
	if (result == AWAIT_NO_SESSION && recording->daemon.need != DAEMON_PRIVATE) {
		say("the recording stops here, because its session was ended, as by `lttctf "
		    "shutdown`");
		return EXIT_OWN_FAILURE;
	}
	/* The terminal has echoed ^C, and a report should start on a line of its own. */
	if (result == AWAIT_INTERRUPTED && isatty(STDERR_FILENO))
		fputc('\n', stderr);
	if (result == AWAIT_ALL_ENDED)
		say("%s (pid %d) has ended", targets_first(targets)->title,
		    targets_first(targets)->pid);
	return recording_finish(recording, name, &(struct outcome){ 0 });
}

static int start_and_await(struct recording *recording, struct target_setup *setup)
{
	const char *title = targets_first(&setup->targets)->title;
	char *name = must_have(strndup(title, strcspn(title, ": ")));
	int status = EXIT_OWN_FAILURE;

	setup_add_tracking(setup, &recording->settings);
	if (recording_start(recording, name, setup->rundir) &&
	    setup_start(setup, &recording->daemon)) {
		status = await_and_finish(recording, &setup->targets, name);
	} else {
		if (interrupt_take()) {
			say("interrupted before anything was recorded");
			setup->was_refused = false;
		}
		recording_abandon(recording);
	}
	free(name);
	return status;
}

static char *choose_uprobes(struct recording *recording, struct target_needs *needs)
{
	bool has_functions = recording->calls.function_option_count;

	if (!has_functions && !needs->usdt)
		return NULL;
	pairs_add(&recording->settings, "uprobes", "yes");
	*needs = target_needs_of(&recording->settings);
	return uprobes_check(has_functions);
}

static char *prepare_functions(struct call_options *calls, struct target_setup *setup)
{
	struct subject subject = { 0 };
	char *error;

	FOR_EACH_TARGET(target, &setup->targets) {
		if (lookup_has_names(calls) && !target->is_left_out)
			subject_add_process(&subject, target->pid);
	}
	error = lookup_names(calls, &subject);
	subject_free(&subject);
	uprobes_take_functions(calls, &setup->functions);
	return error;
}

int record_running(struct recording *recording)
{
	struct target_setup setup = { .needs = target_needs_of(&recording->settings) };
	int status = EXIT_OWN_FAILURE;

	if (fail_with(status, choose_uprobes(recording, &setup.needs)))
		return status;
	setup.needs.calls = recording->calls.option_count;
	launch_block_signals(&(struct signal_state){ 0 });
	if (!fail_with(status, setup_read_options(&setup, &recording->arguments->options)) &&
	    !fail_with(status, syscalls_way_for_running(&recording->settings, &setup.needs)) &&
	    setup_check(&setup) && can_publish_calls(&setup) &&
	    !fail_with(status, prepare_functions(&recording->calls, &setup)))
		status = start_and_await(recording, &setup);
	recording->result.was_refused = setup.was_refused;
	setup_free(&setup);
	return status;
}
