#include "tools/ctl/record/program.h"

#include "liblttctf/shared/rundir.h"
#include "tools/common/message.h"
#include "tools/common/preload-check.h"
#include "tools/ctl/call/lookup.h"
#include "tools/ctl/client/environment.h"
#include "tools/ctl/client/locate.h"
#include "tools/ctl/record/syscalls-way.h"

/* `shim` is NULL if only events from outside are asked for. */
static bool prepare_environment(struct recording *recording, const char *program, const char *shim)
{
	bool no_follow = pairs_find(&recording->arguments->options, "no-follow");
	const char *obstacle;

	/* A program may have called its own tracepoints cpu: or sched: too. */
	if (!shim) {
		if (setenv(LTTCTF_RUNDIR_VARIABLE, recording->rundir, 1) < 0)
			must_have(NULL);
		return true;
	}
	if (!environment_add_shim(shim, recording->rundir, no_follow))
		return false;
	obstacle = preload_check(program);
	if (obstacle) {
		say("%s %s", recording->arguments->operands[0], obstacle);
		recording->daemon.known_notice = xformat("%s %s", basename(program), obstacle);
	}
	return true;
}

static int run_and_finish(struct recording *recording, const char *program, const char *shim,
			  const struct signal_state *program_signals)
{
	char **command = recording->arguments->operands;
	struct outcome outcome = { .exit_status = EXIT_OWN_FAILURE };

	if (recording_start(recording, command[0], NULL) &&
	    prepare_environment(recording, program, shim))
		outcome = launch(program, command, program_signals, &recording->daemon,
				 &recording->scanner, recording->duration_ns);
	if (outcome.has_run)
		return recording_finish(recording, command[0], &outcome);
	output_dir_undo(&recording->output);
	return outcome.exit_status;
}

static bool can_patch_functions(const struct recording *recording, const char *program)
{
	const char *name = recording->arguments->operands[0];
	const char *obstacle;

	if (!recording->calls.function_option_count)
		return true;
	obstacle = preload_check(program);
	if (!WITH_ZYDIS)
		say("--function needs x86-64 and Zydis, and this lttctf was built without; on Debian, "
		    "install libzydis-dev and build it again, or use --call");
	else if (obstacle && preload_check_is_go(program))
		say("--function cannot trace %s, because Go moves and walks its own stacks; try -e @cpu",
		    name);
	else if (obstacle)
		say("--function cannot trace %s, because the shim cannot be loaded into it: it %s",
		    name, obstacle);
	return WITH_ZYDIS && !obstacle;
}

static bool can_patch_probes(const struct target_needs *needs)
{
	if (!WITH_ZYDIS && needs->usdt)
		say("usdt: needs x86-64 and Zydis, and this lttctf was built without; on Debian, install "
		    "libzydis-dev and build it again");
	return WITH_ZYDIS || !needs->usdt;
}

static bool look_up_names(struct call_options *calls, const char *program)
{
	struct subject subject = { 0 };
	char *error;

	if (!lookup_has_names(calls))
		return true;
	subject_add_program(&subject, program);
	error = lookup_names(calls, &subject);
	subject_free(&subject);
	return !fail_with(EXIT_OWN_FAILURE, error);
}

int record_program(struct recording *recording)
{
	struct target_needs needs = target_needs_of(&recording->settings);
	struct signal_state program_signals;
	int status = EXIT_OWN_FAILURE;
	bool needs_shim;
	char *program;
	char *shim;

	launch_block_signals(&program_signals);
	program = locate_program(recording->arguments->operands[0], &status);
	if (program && fail_with(EXIT_OWN_FAILURE,
				 syscalls_way_for_program(&recording->settings, &needs, program))) {
		free(program);
		return EXIT_OWN_FAILURE;
	}
	needs_shim = needs_inside(&needs) || needs.usdt;
	shim = program && needs_shim ? locate_shim() : NULL;
	if (program && (shim || !needs_shim) && can_patch_functions(recording, program) &&
	    can_patch_probes(&needs) && look_up_names(&recording->calls, program))
		status = run_and_finish(recording, program, shim, &program_signals);
	free(program);
	free(shim);
	return status;
}
