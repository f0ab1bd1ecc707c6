/* lttctf record: traces a program that it runs, or running processes. */
#include "tools/ctl/record/record.h"

#include "tools/ctl/cli/settings.h"
#include "tools/ctl/record/program.h"
#include "tools/ctl/record/running.h"
#include "tools/ctl/target/setup.h"

static char *check_subject(const struct arguments *arguments)
{
	bool has_pid = pairs_find(&arguments->options, "pid");

	if (!has_pid && !arguments->count)
		return xstrdup("record needs a program to run, as in `lttctf record -- ls -l`, or "
			       "-p and the id of a running process");
	if (has_pid && arguments->count)
		return xformat("record takes -p or a program, not both, so it does not expect "
			       "\"%s\"; commas join pids, and --duration sets a time",
			       arguments->operands[0]);
	return NULL;
}

int record_run(const struct arguments *arguments, struct record_result *result)
{
	struct recording recording = { arguments, .daemon = CONNECTION(DAEMON_PRIVATE),
				       .scanner = SCANNER };
	int status;

	out_of_memory_status = EXIT_OWN_FAILURE;
	status = fail_with(EXIT_OWN_FAILURE,
			   check_subject(arguments) ?: recording_read_options(&recording));
	if (!status)
		status = arguments->count ? record_program(&recording) : record_running(&recording);
	recording_close(&recording);
	*result = recording.result;
	return status;
}

static int record(const struct arguments *arguments)
{
	return record_run(arguments, &(struct record_result){ 0 });
}

/* clang-format off */
const struct command_spec record_command = {
	.name = "record",
	.summary = "write a trace of a program, or of a running process",
	.usage = "lttctf record [OPTION]... -- PROGRAM [ARG]...\n"
		 "lttctf record [OPTION]... -p PID[,PID]...",
	.description =
		"Runs PROGRAM and writes a CTF trace of it and of every process that it starts. With -p it traces\n"
		"running processes and their descendants, until Ctrl-C or their end. They run on afterwards.",
	.options = OPTIONS(
		OPTION("output", 'o', "DIR",
		       "a new or empty directory (default: lttctf-PROGRAM-DATE-TIME)",
		       COMPLETE_DIRECTORY),
		PID_OPTION, DURATION_OPTION,
		OPTION("event", 'e', "PATTERN",
		       "what to record (default: everything); a glob such as 'app:*'\n"
		       "or a group such as @memory; commas join, a leading ! excludes",
		       COMPLETE_PATTERN),
		QUALIFIER_OPTIONS,
		OPTION("call", 0, "PROTOTYPE",
		       "also record a library function, as in 'int puts(const char *s)'"),
		OPTION("call", 0, "NAME", "the same, with the prototype that its debug data gives"),
		OPTION("call", 0, "@FILE", "the same for each prototype in FILE"),
		OPTION("function", 0, "GLOB",
		       "also record the functions of the program and its libraries that\n"
		       "match, as in 'ns::Class::*', '*@libz' or '*,!hash'"),
		OPTION("function", 0, "PROTOTYPE", "the same for one function, with its values"),
		OPTION("no-follow", 0, NULL,
		       "with -p, leave descendants out; otherwise do not put the shim\n"
		       "back into an environment that lost it"),
		OPTION("scan", 0, NULL,
		       "find which blocks are lost, for `report leaks`, as each process\n"
		       "exits or the recording ends"),
		MAX_PAUSE_OPTION,
		DESPITE_SECCOMP_OPTION, ON_FULL_OPTION, SETUP_OPTIONS, HELP_OPTION),
	.notes =
		"With --flight, a process's events are saved when it ends, and shown if it crashed.\n"
		"Exits as PROGRAM did, or 128+N after signal N; 125 if lttctf itself failed, 126 if PROGRAM\n"
		"could not be run, and 127 if it was not found. With -p, or when --duration ends it, exits with 0\n"
		"or 125.",
	.example = "lttctf record -o trace -e '@files,!libc:close' -- cat /etc/passwd",
	.program = PROGRAM_IS_OPERANDS,
	.run = CODE(record),
};
/* clang-format on */
